#include <hip/hip_runtime_api.h>

#include <memory>

#include "backends/gpu/checks.hpp"
#include "core/fail.hpp"

namespace ferry::detail::gpu {
namespace {

struct pending_function {
  static void run(hipStream_t /*stream*/, hipError_t /*status*/, void* self) {
    const std::unique_ptr<pending_function> owner{static_cast<pending_function*>(self)};
    owner->function(owner->argument);
  }

  void (*function)(void*);
  void* argument;
};

hipMemoryType type_of(const hipPointerAttribute_t& memory) {
#if HIP_VERSION_MAJOR >= 6
  return memory.type;
#else
  return memory.memoryType;
#endif
}

}  // namespace

int count_devices() {
  int count = 0;
  const hipError_t status = hipGetDeviceCount(&count);
  if (!succeeded(status) && status != hipErrorNoDevice) fail("{}", hipGetErrorString(status));
  if (count == 0) fail("no HIP device was found");
  return count;
}

std::string describe_versions() { return fmt::format("built with HIP {}.{}", HIP_VERSION_MAJOR, HIP_VERSION_MINOR); }

std::string uuid_of(int ordinal) {
  hipDevice_t device{};
  hipUUID found{};
  if (!succeeded(hipDeviceGet(&device, ordinal)) || !succeeded(hipDeviceGetUuid(&found, device))) return {};
  // A GPU without a serial number has the same as all others.
  const std::string bytes(found.bytes, sizeof(found.bytes));
  return bytes.find_first_not_of(std::string_view{"X\0", 2}) == std::string::npos ? "" : bytes;
}

bool is_sticky(hipError_t status) {
  return status == hipErrorIllegalAddress || status == hipErrorLaunchTimeOut || status == hipErrorAssert ||
         status == hipErrorLaunchFailure || status == hipErrorECCNotCorrectable;
}

// A thread always has a current device, and selecting one starts nothing on it.
void* enter(int ordinal) {
  int previous = 0;
  check(hipGetDevice(&previous), ordinal, "asking for the current device");
  if (previous == ordinal) return nullptr;
  check(hipSetDevice(ordinal), ordinal, "selecting the device");
  return reinterpret_cast<void*>(std::intptr_t{previous} + 1);  // NOLINT(performance-no-int-to-ptr)
}

void leave(void* previous) noexcept {
  if (previous != nullptr) succeeded(hipSetDevice(static_cast<int>(reinterpret_cast<std::intptr_t>(previous) - 1)));
}

void* context_of(int /*ordinal*/) { return nullptr; }

bool belongs_to(int ordinal, hipStream_t stream) {
#if HIP_VERSION >= 50600000
  hipDevice_t device{};
  return succeeded(hipStreamGetDevice(stream, &device)) && device == ordinal;
#else
  return hipGetStreamDeviceId(stream) == ordinal;
#endif
}

// hipLaunchHostFunc came only with HIP 5.3. A callback holds later work back too.
hipError_t enqueue_function(hipStream_t stream, void (*function)(void*), void* argument) {
  auto pending = std::make_unique<pending_function>(pending_function{function, argument});
  const hipError_t status = hipStreamAddCallback(stream, pending_function::run, pending.get(), 0);
  if (status == hipSuccess) static_cast<void>(pending.release());  // NOLINT(bugprone-unused-return-value)
  return status;
}

// For ordinary memory, HIP 5 gives an error, and later versions may give a type of their own.
std::optional<backend_driver::foreign_memory> locate(const void* address) {
  hipPointerAttribute_t found{};
  if (!succeeded(hipPointerGetAttributes(&found, address)) || found.devicePointer == nullptr) return {};
  const int ordinal = std::max(found.device, 0);
  if (found.isManaged != 0) return {{ordinal, memory_kind::shared}};
  if (type_of(found) != hipMemoryTypeHost) return {{ordinal, memory_kind::device}};
  // Kernels reach registered memory only at its device address, which may be another.
  if (found.devicePointer != found.hostPointer) return {};
  return {{ordinal, memory_kind::pinned}};
}

}  // namespace ferry::detail::gpu
