// What the headers of the vendors' back ends are made of. Each function throws if its argument is of another back end.
#pragma once

#include <string_view>

#include <ferry/device/device.hpp>
#include <ferry/device/queue.hpp>

namespace ferry::detail {

int native_ordinal(backend kind, const device& of);
void* native_context(backend kind, const device& of);
void* native_queue(backend kind, const queue& of);
void* native_event(backend kind, const event& of);

queue wrap_queue(backend kind, const device& on, void* native);
event wrap_event(backend kind, const device& on, void* native);

/// Whether or not FERRY_DEVICES selects it. Throws if there is no such device.
device vendor_device(backend kind, int ordinal);
/// The device whose native_context equals the given one, which is made if there is none.
device vendor_device_with(backend kind, const void* context);

[[noreturn]] void throw_launch_failure(const queue& on, std::string_view label, const char* cause);
[[noreturn]] void throw_library_failure(const queue& on, const char* library, int status);

/// Each copy of the CUDA runtime in a process keeps a last error of its own. While one of these lives, Ferry can clear
/// that of one copy, which a capture that CUDA refused would leave there for the program to trip over.
class cuda_runtime_copy {
 public:
  explicit cuda_runtime_copy(void (*clear_last_error)());
  cuda_runtime_copy(const cuda_runtime_copy&) = delete;
  cuda_runtime_copy& operator=(const cuda_runtime_copy&) = delete;
  ~cuda_runtime_copy();

  /// For the calling thread.
  static void clear_last_errors();
};

}  // namespace ferry::detail
