#pragma once

#include "backends/gpu/api.hpp"

#include "device/pattern.hpp"
#include "device/transfer.hpp"

namespace ferry::detail::gpu {

/// Launches one kernel that carries out any transfer between memories that the current device reaches.
cudaError_t launch_strided_copy(const transfer& what, cudaStream_t stream);
/// The same for a fill.
cudaError_t launch_fill(const transfer& where, const pattern& value, cudaStream_t stream);

}  // namespace ferry::detail::gpu
