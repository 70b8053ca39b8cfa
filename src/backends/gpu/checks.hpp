// Checked calls of the runtime, and the care of the calling thread's current device.
#pragma once

#include "backends/gpu/vendor.hpp"

namespace ferry::detail::gpu {

/// As in "cuda:0".
std::string name_of(int ordinal);

/// For a call that may fail. It leaves no last error for the program to find.
bool succeeded(cudaError_t status) noexcept;

int attribute(int ordinal, cudaDeviceAttr which);

/// Throws device_fault if `status` means that the context is beyond use, and another error for any other failure.
void check(cudaError_t status, int ordinal, const char* doing);

/// For calls that report on earlier work: any failure of theirs is a fault, except a clash with a stream capture.
/// Returns whether the work has ended.
bool check_work(cudaError_t status, int ordinal);

class context_scope {
 public:
  explicit context_scope(int ordinal) : previous_(enter(ordinal)) {}
  context_scope(const context_scope&) = delete;
  context_scope& operator=(const context_scope&) = delete;
  ~context_scope() { leave(previous_); }

 private:
  void* previous_;
};

/// Lets go of a handle in its context. At exit, or after a fault, there is nothing left to do if that fails.
template <class Release>
void release_in(int ordinal, Release release) noexcept {
  try {
    const context_scope scope{ordinal};
    succeeded(release());
  } catch (...) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace ferry::detail::gpu
