#include "backends/gpu/gpu_ipc.hpp"

#include <cstring>

#include "backends/gpu/checks.hpp"

namespace ferry::detail::gpu {
namespace {

/// cudaMalloc cuts smaller allocations from a shared block, all of which a handle would open to the other process.
constexpr std::size_t ipc_granule = std::size_t{2} << 20U;

class gpu_ipc_memory final : public ipc_driver {
 public:
  gpu_ipc_memory(int ordinal, cudaError_t (*release)(void*)) : ordinal_(ordinal), release_(release) {}
  gpu_ipc_memory(const gpu_ipc_memory&) = delete;
  gpu_ipc_memory& operator=(const gpu_ipc_memory&) = delete;
  ~gpu_ipc_memory() override {
    if (memory != nullptr) release_in(ordinal_, [&] { return release_(memory); });
  }

 private:
  int ordinal_;
  cudaError_t (*release_)(void*);
};

}  // namespace

std::unique_ptr<ipc_driver> make_ipc_memory(int ordinal, std::size_t bytes) {
  const context_scope scope{ordinal};
  auto made = std::make_unique<gpu_ipc_memory>(ordinal, cudaFree);
  void* memory = nullptr;
  if (!succeeded(cudaMalloc(&memory, (bytes + ipc_granule - 1) / ipc_granule * ipc_granule))) return nullptr;
  made->memory = memory;
  cudaIpcMemHandle_t handle{};
  if (!succeeded(cudaIpcGetMemHandle(&handle, memory))) return nullptr;
  made->handle.assign(handle.reserved, sizeof(handle.reserved));
  return made;
}

std::unique_ptr<ipc_driver> map_ipc_memory(int ordinal, std::string_view handle) {
  cudaIpcMemHandle_t native{};
  if (handle.size() != sizeof(native.reserved)) return nullptr;
  std::memcpy(native.reserved, handle.data(), handle.size());
  const context_scope scope{ordinal};
  auto mapped = std::make_unique<gpu_ipc_memory>(ordinal, cudaIpcCloseMemHandle);
  void* memory = nullptr;
  if (!succeeded(cudaIpcOpenMemHandle(&memory, native, cudaIpcMemLazyEnablePeerAccess))) return nullptr;
  mapped->memory = memory;
  return mapped;
}

}  // namespace ferry::detail::gpu
