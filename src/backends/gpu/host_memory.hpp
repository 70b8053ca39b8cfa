// Memory that both the host and a GPU reach: registered, and managed.
#pragma once

#include "backends/gpu/api.hpp"

#include "device/driver.hpp"

namespace ferry::detail::gpu {

/// False if kernels could not use the host's addresses.
bool register_memory(int ordinal, const void* memory, std::size_t bytes);
void unregister_memory(int ordinal, const void* memory) noexcept;

void advise_managed(int ordinal, const void* memory, std::size_t bytes, advice what, const device_description& about);
void prefetch_managed(int ordinal, const void* memory, std::size_t bytes, const device_description& to,
                      cudaStream_t stream);

}  // namespace ferry::detail::gpu
