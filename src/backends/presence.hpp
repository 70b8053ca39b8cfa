#pragma once

#include <ferry/device/device.hpp>

namespace ferry::detail {

/// Whether the program may have memory of that back end which Ferry did not give it. Asking starts nothing, and is
/// quick.
bool program_uses(backend kind);

/// Throws if loading OpenCL's drivers might end the process.
void require_room_for_opencl();

}  // namespace ferry::detail
