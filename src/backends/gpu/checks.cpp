#include "backends/gpu/checks.hpp"

#include "core/fail.hpp"

namespace ferry::detail::gpu {
namespace {

/// The call clashed with a stream capture, which does the device no harm.
bool is_about_capture(cudaError_t status) {
  return cudaErrorStreamCaptureUnsupported <= status && status <= cudaErrorStreamCaptureWrongThread;
}

}  // namespace

std::string name_of(int ordinal) { return fmt::format("{}:{}", to_string(own_backend), ordinal); }

bool succeeded(cudaError_t status) noexcept {
  if (status != cudaSuccess) static_cast<void>(cudaGetLastError());
  return status == cudaSuccess;
}

void check(cudaError_t status, int ordinal, const char* doing) {
  if (succeeded(status)) return;
  if (is_sticky(status)) check_work(status, ordinal);
  fail("{} failed on {}: {}", doing, name_of(ordinal), cudaGetErrorString(status));
}

bool check_work(cudaError_t status, int ordinal) {
  if (status == cudaSuccess) return true;
  // Only HIP keeps this answer as the thread's last error.
  if (status == cudaErrorNotReady) return own_backend == backend::hip && succeeded(status);
  if (is_about_capture(status)) check(status, ordinal, "waiting for work");
  fail<device_fault>("{} has failed: {}", name_of(ordinal), cudaGetErrorString(status));
}

int attribute(int ordinal, cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, ordinal), ordinal, "reading an attribute of the device");
  return value;
}

}  // namespace ferry::detail::gpu
