#pragma once

namespace ferry::detail::gpu {

/// 0 if there is no driver.
int driver_version();

void* driver_address(const char* name, int version);

/// A function of the driver's API as a version of CUDA has it, found at run time to keep the driver optional.
template <class Function>
Function driver_function(const char* name, int version = 12000) {
  return reinterpret_cast<Function>(driver_address(name, version));
}

}  // namespace ferry::detail::gpu
