#pragma once

#include <memory>

#include "device/driver.hpp"

namespace ferry::detail::gpu {

/// A graph by stream capture. The device must be current.
std::unique_ptr<capture_driver> begin_capture(int ordinal);

}  // namespace ferry::detail::gpu
