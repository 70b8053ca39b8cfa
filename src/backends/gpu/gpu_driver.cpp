// The module of CUDA or of HIP: its devices, and the entry point that lists them.
#include <map>
#include <mutex>

#include "backends/gpu/checks.hpp"
#include "backends/gpu/gpu_capture.hpp"
#include "backends/gpu/gpu_ipc.hpp"
#include "backends/gpu/gpu_queue.hpp"
#include "backends/gpu/host_memory.hpp"
#include "device/module.hpp"
#include "device/program/compiler_driver.hpp"

namespace ferry::detail::gpu {
namespace {

device_description describe_device(int ordinal) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, ordinal), ordinal, "reading the device's properties");
  device_description found{
      own_backend,     ordinal, properties.name, properties.totalGlobalMem, properties.multiProcessorCount,
      uuid_of(ordinal)};
  found.bus = {static_cast<unsigned>(properties.pciDomainID), static_cast<unsigned>(properties.pciBusID),
               static_cast<unsigned>(properties.pciDeviceID), 0};
  return found;
}

class gpu_device final : public device_driver {
 public:
  explicit gpu_device(int ordinal) : device_driver(describe_device(ordinal)), ordinal_(ordinal) {}

  void* allocate(std::size_t bytes, memory_kind kind) override {
    const context_scope scope{ordinal_};
    void* memory = nullptr;
    const cudaError_t status = [&] {
      if (kind == memory_kind::device) return cudaMalloc(&memory, bytes);
      if (kind == memory_kind::shared) return cudaMallocManaged(&memory, bytes, cudaMemAttachGlobal);
      return cudaHostAlloc(&memory, bytes, cudaHostAllocPortable | cudaHostAllocMapped);
    }();
    if (!succeeded(status) && status == cudaErrorMemoryAllocation) return nullptr;
    check(status, ordinal_, "allocating memory");
    return memory;
  }

  void release(void* memory, std::size_t /*bytes*/, memory_kind kind) noexcept override {
    release_in(ordinal_, [&] { return kind == memory_kind::pinned ? cudaFreeHost(memory) : cudaFree(memory); });
  }

  std::size_t free_memory() override {
    const context_scope scope{ordinal_};
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), ordinal_, "asking for the free memory");
    return free;
  }

  std::unique_ptr<ipc_driver> make_ipc_memory(std::size_t bytes) override {
    return gpu::make_ipc_memory(ordinal_, bytes);
  }
  std::unique_ptr<ipc_driver> map_ipc_memory(std::string_view handle, std::size_t /*bytes*/) override {
    return gpu::map_ipc_memory(ordinal_, handle);
  }

  bool pin(const void* memory, std::size_t bytes) override { return register_memory(ordinal_, memory, bytes); }
  void unpin(const void* memory) noexcept override { unregister_memory(ordinal_, memory); }
  void advise(const void* memory, std::size_t bytes, advice what, const device_description& about) override {
    advise_managed(ordinal_, memory, bytes, what, about);
  }
  void wait_for_all() override {
    const context_scope scope{ordinal_};
    check_work(cudaDeviceSynchronize(), ordinal_);
  }
  void wait_for_default_queues() override { wait_for_default_streams(ordinal_); }

  std::unique_ptr<queue_driver> make_queue(queue_priority priority) override { return make_stream(ordinal_, priority); }
  std::unique_ptr<event_driver> make_event(event_timing timing) override { return gpu::make_event(ordinal_, timing); }
  std::unique_ptr<queue_driver> wrap_queue(void* native) override {
    return wrap_stream(ordinal_, static_cast<cudaStream_t>(native));
  }
  std::unique_ptr<event_driver> wrap_event(void* native) override {
    return gpu::wrap_event(ordinal_, static_cast<cudaEvent_t>(native));
  }
  compiler_driver* compiler() override { return compiler_.get(); }
  [[nodiscard]] bool can_capture() const override { return true; }
  std::unique_ptr<capture_driver> begin_capture() override { return gpu::begin_capture(ordinal_); }
  void* native() override { return context_of(ordinal_); }

  bool reaches(device_driver& peer) override {
    const std::scoped_lock lock{mutex_};
    const int other = peer.description.ordinal;
    if (!peers_.contains(other)) peers_.emplace(other, connect(other));
    return peers_.at(other);
  }

  void* enter() override { return gpu::enter(ordinal_); }
  void leave(void* previous) noexcept override { gpu::leave(previous); }

 private:
  /// Without peer access, copies still work: the driver stages them.
  [[nodiscard]] bool connect(int peer) const {
    const capture_pause first_use;
    const context_scope scope{ordinal_};
    int possible = 0;
    check(cudaDeviceCanAccessPeer(&possible, ordinal_, peer), ordinal_, "asking about peer access");
    if (possible == 0) return false;
    const cudaError_t status = cudaDeviceEnablePeerAccess(peer, 0);
    return succeeded(status) || status == cudaErrorPeerAccessAlreadyEnabled;
  }

  int ordinal_;
  std::unique_ptr<compiler_driver> compiler_ = make_compiler(ordinal_);
  std::mutex mutex_;
  std::map<int, bool> peers_;
};

class gpu_backend final : public backend_driver {
 public:
  std::vector<std::unique_ptr<device_driver>> make_devices() override {
    const int count = count_devices();
    std::vector<std::unique_ptr<device_driver>> devices;
    devices.reserve(static_cast<std::size_t>(count));
    for (int ordinal = 0; ordinal < count; ++ordinal) devices.push_back(std::make_unique<gpu_device>(ordinal));
    return devices;
  }

  std::string describe() override { return describe_versions(); }

  std::optional<foreign_memory> locate(const void* address) override { return gpu::locate(address); }
};

}  // namespace
}  // namespace ferry::detail::gpu

FERRY_MODULE_ENTRY { return static_cast<ferry::detail::backend_driver*>(new ferry::detail::gpu::gpu_backend); }
