#include "backends/gpu/host_memory.hpp"

#include "backends/gpu/checks.hpp"

namespace ferry::detail::gpu {
namespace {

bool has_attribute(int ordinal, cudaDeviceAttr which) { return attribute(ordinal, which) != 0; }

#if !defined(FERRY_FOR_HIP) && CUDART_VERSION >= 13000
cudaMemLocation place_of(const device_description& device) {
  if (device.backend == backend::host) return {cudaMemLocationTypeHost, 0};
  return {cudaMemLocationTypeDevice, device.ordinal};
}
#else
int place_of(const device_description& device) {
  return device.backend == backend::host ? cudaCpuDeviceId : device.ordinal;
}
#endif

}  // namespace

bool register_memory(int ordinal, const void* memory, std::size_t bytes) {
  const context_scope scope{ordinal};
  void* const own = const_cast<void*>(memory);  // NOLINT(*-const-cast): registering writes nothing
  check(cudaHostRegister(own, bytes, cudaHostRegisterPortable | cudaHostRegisterMapped), ordinal, "pinning memory");
  void* for_kernels = nullptr;
  if (succeeded(cudaHostGetDevicePointer(&for_kernels, own, 0)) && for_kernels == own) return true;
  unregister_memory(ordinal, memory);
  return false;
}

void unregister_memory(int ordinal, const void* memory) noexcept {
  release_in(ordinal, [&] { return cudaHostUnregister(const_cast<void*>(memory)); });  // NOLINT(*-const-cast)
}

// Without concurrent managed access a device takes no hints, and refuses them.

void advise_managed(int ordinal, const void* memory, std::size_t bytes, advice what, const device_description& about) {
  const context_scope scope{ordinal};
  if (!has_attribute(ordinal, cudaDevAttrConcurrentManagedAccess)) return;
  const auto give = [&](cudaMemoryAdvise one) {
    check(cudaMemAdvise(memory, bytes, one, place_of(about)), ordinal, "advising on shared memory");
  };
  switch (what) {
    case advice::read_mostly: return give(cudaMemAdviseSetReadMostly);
    case advice::prefer: return give(cudaMemAdviseSetPreferredLocation);
    case advice::accessed_by: return give(cudaMemAdviseSetAccessedBy);
    case advice::none:
      give(cudaMemAdviseUnsetReadMostly);
      give(cudaMemAdviseUnsetPreferredLocation);
      give(cudaMemAdviseUnsetAccessedBy);
  }
}

void prefetch_managed(int ordinal, const void* memory, std::size_t bytes, const device_description& to,
                      cudaStream_t stream) {
  const context_scope scope{ordinal};
  if (!has_attribute(ordinal, cudaDevAttrConcurrentManagedAccess)) return;
#if !defined(FERRY_FOR_HIP) && CUDART_VERSION >= 13000
  check(cudaMemPrefetchAsync(memory, bytes, place_of(to), 0, stream), ordinal, "a prefetch");
#else
  check(cudaMemPrefetchAsync(memory, bytes, place_of(to), stream), ordinal, "a prefetch");
#endif
}

}  // namespace ferry::detail::gpu
