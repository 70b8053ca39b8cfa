// What CUDA and HIP do differently. Each defines these in its own folder.
#pragma once

#include <optional>
#include <string>

#include "backends/gpu/api.hpp"
#include "device/driver.hpp"

namespace ferry::detail::gpu {

/// Throws, with the reason, if there are none.
int count_devices();
std::string describe_versions();
std::string uuid_of(int ordinal);

/// Whether the device is beyond use after a call has given that status.
bool is_sticky(cudaError_t status);

/// Makes a device current, and returns what leave() needs to undo that.
void* enter(int ordinal);
void leave(void* previous) noexcept;
/// Null if the vendor has no contexts.
void* context_of(int ordinal);
/// With the device current.
bool belongs_to(int ordinal, cudaStream_t stream);

cudaError_t enqueue_function(cudaStream_t stream, void (*function)(void*), void* argument);
std::optional<backend_driver::foreign_memory> locate(const void* address);

/// Starts nothing until it is used.
std::unique_ptr<compiler_driver> make_compiler(int ordinal);

}  // namespace ferry::detail::gpu
