#include <cuda.h>

#include <array>
#include <atomic>

#include "backends/cuda/driver_api.hpp"
#include "backends/gpu/checks.hpp"
#include "core/fail.hpp"

namespace ferry::detail::gpu {
namespace {

/// The runtime cannot tell "no device is current" from "device 0 is", and selecting a device creates its context. So
/// the caller's context is saved and restored through the driver.
struct driver_api {
  decltype(&cuCtxGetCurrent) get_current = driver_function<decltype(get_current)>("cuCtxGetCurrent");
  decltype(&cuCtxSetCurrent) set_current = driver_function<decltype(set_current)>("cuCtxSetCurrent");
  CUresult (*context_of_stream)(CUstream, CUcontext*) = driver_function<decltype(context_of_stream)>("cuStreamGetCtx");
  decltype(&cuPointerGetAttributes) get_attributes =
      driver_function<decltype(get_attributes)>("cuPointerGetAttributes");
};

const driver_api& driver() {
  static const driver_api api;
  return api;
}

CUcontext current_context() {
  CUcontext context = nullptr;
  return driver().get_current(&context) == CUDA_SUCCESS ? context : nullptr;
}

/// The primary contexts that have been entered, which spares most calls a change of context.
std::array<std::atomic<CUcontext>, 64> known_contexts;

/// Whether kernels reach this page-locked memory at another address, as they may if it is registered or write-combined.
bool has_second_address(CUdeviceptr address) {
  const auto ask = [&](CUpointer_attribute name, void* value) {
    return driver().get_attributes(1, &name, &value, address) == CUDA_SUCCESS;
  };
  // The question needs a current context. The memory's own exists already.
  CUcontext own = nullptr;
  CUcontext previous = current_context();
  if (!ask(CU_POINTER_ATTRIBUTE_CONTEXT, static_cast<void*>(&own)) || own == nullptr) return false;
  if (own != previous && driver().set_current(own) != CUDA_SUCCESS) return false;
  CUdeviceptr for_kernels = 0;
  const bool is_known = ask(CU_POINTER_ATTRIBUTE_DEVICE_POINTER, &for_kernels) && for_kernels != 0;
  leave(previous);
  return is_known && for_kernels != address;
}

/// "12.4" for 12040.
std::string version_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

}  // namespace

int driver_version() {
  int version = 0;
  return cudaDriverGetVersion(&version) == cudaSuccess ? version : 0;
}

void* driver_address(const char* name, int version) {
  void* address = nullptr;
#if CUDART_VERSION >= 12050
  const cudaError_t status =
      cudaGetDriverEntryPointByVersion(name, &address, static_cast<unsigned>(version), cudaEnableDefault, nullptr);
#else
  const cudaError_t status = cudaGetDriverEntryPoint(name, &address, cudaEnableDefault);
#endif
  if (status != cudaSuccess || address == nullptr)
    fail("the CUDA driver lacks {}, which needs CUDA {}", name, version_text(version));
  return address;
}

int count_devices() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver && driver_version() == 0)
    fail("no NVIDIA driver is installed (libcuda.so.1 was not found)");
  if (status == cudaErrorInsufficientDriver)
    fail("the NVIDIA driver supports CUDA {}, but Ferry was built with {}", version_text(driver_version()),
         version_text(CUDART_VERSION));
  if (status != cudaSuccess) fail("{}", cudaGetErrorString(status));
  if (count == 0) fail("no CUDA device was found");
  return count;
}

std::string describe_versions() {
  return fmt::format("runtime {}, driver {}", version_text(CUDART_VERSION), version_text(driver_version()));
}

std::string uuid_of(int ordinal) {
  const auto get = driver_function<CUresult (*)(CUuuid*, CUdevice)>("cuDeviceGetUuid");
  CUuuid found{};
  return get(&found, ordinal) == CUDA_SUCCESS ? std::string(found.bytes, sizeof(found.bytes)) : "";
}

bool is_sticky(cudaError_t status) {
  switch (status) {
    case cudaErrorIllegalAddress:
    case cudaErrorLaunchTimeout:
    case cudaErrorAssert:
    case cudaErrorHardwareStackError:
    case cudaErrorIllegalInstruction:
    case cudaErrorMisalignedAddress:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorInvalidPc:
    case cudaErrorLaunchFailure:
    case cudaErrorMpsClientTerminated:
    case cudaErrorExternalDevice:
#if CUDART_VERSION >= 13000
    case cudaErrorContained:
    case cudaErrorTensorMemoryLeak:
#endif
    case cudaErrorECCUncorrectable: return true;
    default: return false;
  }
}

void* enter(int ordinal) {
  CUcontext previous = current_context();
  std::atomic<CUcontext>& known = known_contexts.at(static_cast<std::size_t>(ordinal));
  if (previous == nullptr || previous != known.load(std::memory_order_relaxed)) {
    check(cudaSetDevice(ordinal), ordinal, "selecting the device");
    known.store(current_context(), std::memory_order_relaxed);
  }
  return previous;
}

void leave(void* previous) noexcept {
  if (current_context() != previous) driver().set_current(static_cast<CUcontext>(previous));
}

void* context_of(int ordinal) {
  const context_scope scope{ordinal};
  return current_context();
}

bool belongs_to(int /*ordinal*/, cudaStream_t stream) {
  CUcontext context = nullptr;
  return driver().context_of_stream(stream, &context) == CUDA_SUCCESS && context == current_context();
}

cudaError_t enqueue_function(cudaStream_t stream, void (*function)(void*), void* argument) {
  return cudaLaunchHostFunc(stream, function, argument);
}

std::optional<backend_driver::foreign_memory> locate(const void* address) {
  unsigned type = 0;
  int ordinal = 0;
  unsigned managed = 0;
  std::array names{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                   CU_POINTER_ATTRIBUTE_IS_MANAGED};
  std::array<void*, 3> values{&type, &ordinal, &managed};
  if (driver().get_attributes(names.size(), names.data(), values.data(), reinterpret_cast<CUdeviceptr>(address)) !=
          CUDA_SUCCESS ||
      type == 0)
    return {};
  if (type == CU_MEMORYTYPE_HOST && managed == 0 && has_second_address(reinterpret_cast<CUdeviceptr>(address)))
    return {};
  const memory_kind unmanaged = type == CU_MEMORYTYPE_HOST ? memory_kind::pinned : memory_kind::device;
  return {{std::max(ordinal, 0), managed != 0 ? memory_kind::shared : unmanaged}};
}

}  // namespace ferry::detail::gpu
