// The OpenCL module: its devices, and the entry point that lists them.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "backends/opencl/compiler.hpp"
#include "backends/opencl/exit_watch.hpp"
#include "backends/opencl/memory.hpp"
#include "backends/opencl/native.hpp"
#include "backends/opencl/opencl_queue.hpp"
#include "core/text.hpp"
#include "device/module.hpp"

namespace ferry::detail::opencl {
namespace {

bool has_fine_grained_sharing(const target& on) {
  cl_device_svm_capabilities can = 0;  // a device of version 1.2 refuses the question
  return clGetDeviceInfo(on.id, CL_DEVICE_SVM_CAPABILITIES, sizeof(can), &can, nullptr) == CL_SUCCESS &&
         (can & CL_DEVICE_SVM_FINE_GRAIN_BUFFER) != 0;
}

std::string uuid_of(const target& on) {
  if (!on.has_extension("cl_khr_device_uuid")) return {};
  const auto bytes = on.property<std::vector<char>>(CL_DEVICE_UUID_KHR);
  return {bytes.begin(), bytes.end()};
}

std::optional<bus_address> bus_of(const target& on) {
  constexpr cl_device_info pci_bus_info = 0x410F;  // older headers lack it
  if (!on.has_extension("cl_khr_pci_bus_info")) return {};
  bus_address found{};
  if (clGetDeviceInfo(on.id, pci_bus_info, sizeof(found), &found, nullptr) != CL_SUCCESS) return {};
  return found;
}

device_description describe_device(const target& on, int ordinal) {
  return {
      .backend = backend::opencl,
      .ordinal = ordinal,
      .model = on.property<std::string>(CL_DEVICE_NAME),
      .memory = on.property<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE),
      .compute_units = static_cast<int>(on.property<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS)),
      .uuid = uuid_of(on),
      .is_cpu = on.is_cpu(),
      .has_shared_memory = has_fine_grained_sharing(on),
      .largest_allocation = on.property<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE) / memory_alignment * memory_alignment,
      .alignment = std::max<std::size_t>(memory_alignment, on.property<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8),
      .bus = bus_of(on)};
}

class opencl_device final : public opencl_device_driver {
 public:
  opencl_device(std::unique_ptr<target> on, int ordinal)
      : opencl_device_driver(describe_device(*on, ordinal)), target_(std::move(on)) {}

  void expect_use() override { target_->platform->expect(target_->id); }

  void* allocate(std::size_t bytes, memory_kind kind) override {
    if (kind == memory_kind::shared && !description.has_shared_memory)
      fail("{} has no shared memory, which needs fine-grained buffers of shared virtual memory", target_->name);
    if (bytes > description.largest_allocation) {
      fail<out_of_memory>("cannot allocate {} for {}: its driver takes at most {} in one piece", size_text(bytes),
                          target_->name, size_text(description.largest_allocation));
    }
    void* memory = keep(opencl::allocate(*target_, bytes, kind));
    if (memory != nullptr && kind == memory_kind::device) used_ += bytes;
    return memory;
  }

  void release(void* memory, std::size_t bytes, memory_kind kind) noexcept override {
    drop(memory);
    if (kind == memory_kind::device) used_ -= bytes;
  }

  /// OpenCL does not tell what other processes hold.
  std::size_t free_memory() override { return description.memory - std::min(description.memory, used_.load()); }

  std::unique_ptr<queue_driver> make_queue(queue_priority priority) override {
    return opencl::make_queue(*target_, priority);
  }
  std::unique_ptr<event_driver> make_event(event_timing timing) override {
    return opencl::make_event(*target_, timing);
  }
  std::unique_ptr<queue_driver> wrap_queue(void* native) override {
    return opencl::wrap_queue(*target_, static_cast<cl_command_queue>(native));
  }
  std::unique_ptr<event_driver> wrap_event(void* native) override {
    return opencl::wrap_event(*target_, static_cast<cl_event>(native));
  }
  compiler_driver* compiler() override { return compiler_.get(); }
  void* native() override { return target_->context(); }
  /// Through the host, so this does not hold for kernels.
  bool reaches(device_driver& /*peer*/) override { return true; }

  cl_device_id id() override { return target_->id; }

  void use_context(cl_context context) override {
    if (context == nullptr) fail("cannot use a null context for {}", target_->name);
    if (std::ranges::count(query<std::vector<cl_device_id>>(clGetContextInfo, CL_CONTEXT_DEVICES, context), id()) == 0)
      fail("cannot use a context for {} that does not have that device", target_->name);
    if (!target_->platform->set(context))
      fail("{} has a context already; call opencl::use_context before anything uses its platform", target_->name);
  }

  ferry::opencl::buffer_position buffer_of(const void* address) override {
    const position found = position_of(address).value();
    return {found.buffer, found.offset};
  }

  std::span<std::byte> wrap_buffer(cl_mem buffer) override {
    if (buffer == nullptr) fail("cannot wrap a null buffer for {}", target_->name);
    target_->require_own(query<cl_context>(clGetMemObjectInfo, CL_MEM_CONTEXT, buffer), "a buffer");
    if (query<cl_mem_object_type>(clGetMemObjectInfo, CL_MEM_TYPE, buffer) != CL_MEM_OBJECT_BUFFER)
      fail("cannot wrap an image or a pipe as a buffer for {}", target_->name);
    const auto bytes = query<std::size_t>(clGetMemObjectInfo, CL_MEM_SIZE, buffer);
    target_->check(clRetainMemObject(buffer), "wrapping a buffer");
    return {keep(give_addresses(*target_, owned_buffer{buffer}, bytes)), bytes};
  }
  void unwrap_buffer(void* memory) noexcept override { drop(memory); }

 private:
  std::byte* keep(std::unique_ptr<allocation> made) {
    if (!made) return nullptr;
    std::byte* address = made->data();
    const std::scoped_lock lock{mutex_};
    allocations_.emplace(address, std::move(made));
    return address;
  }

  void drop(void* memory) noexcept {
    std::unique_lock lock{mutex_};
    const auto dropped = allocations_.extract(memory);
    lock.unlock();  // a driver may wait for the device before it frees
  }

  const std::unique_ptr<target> target_;
  const std::unique_ptr<compiler_driver> compiler_ = make_compiler(*target_);
  std::atomic<std::size_t> used_ = 0;
  std::mutex mutex_;
  std::map<void*, std::unique_ptr<allocation>> allocations_;
};

/// Empty if the call fails, as it does when there is nothing to list.
template <class Handle>
std::vector<Handle> list_handles(auto get, auto... subject) {
  cl_uint count = 0;
  if (get(subject..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Handle> all(count);
  return get(subject..., count, all.data(), nullptr) == CL_SUCCESS ? all : std::vector<Handle>{};
}

/// Ferry needs version 1.2, and passes values in the host's byte order.
bool is_unusable(cl_device_id device) {
  const auto has = [&](cl_device_info which) { return query<cl_bool>(clGetDeviceInfo, which, device) != CL_FALSE; };
  return !has_version(device, "1.2") || !has(CL_DEVICE_AVAILABLE) || !has(CL_DEVICE_COMPILER_AVAILABLE) ||
         !has(CL_DEVICE_ENDIAN_LITTLE);
}

class opencl_backend final : public backend_driver {
 public:
  std::vector<std::unique_ptr<device_driver>> make_devices() override {
    exit_watch::arm();
    std::vector<std::unique_ptr<device_driver>> devices;
    for (cl_platform_id platform : list_handles<cl_platform_id>(clGetPlatformIDs)) {
      platforms_.push_back(query<std::string>(clGetPlatformInfo, CL_PLATFORM_NAME, platform));
      auto ids = list_handles<cl_device_id>(clGetDeviceIDs, platform, cl_device_type{CL_DEVICE_TYPE_ALL});
      std::erase_if(ids, is_unusable);
      const auto context = std::make_shared<platform_context>(platform, ids);
      for (cl_device_id id : ids) {
        const auto ordinal = static_cast<int>(devices.size());
        devices.push_back(std::make_unique<opencl_device>(std::make_unique<target>(context, id, ordinal), ordinal));
      }
    }
    if (platforms_.empty()) fail("no OpenCL driver is installed (the loader found no platform)");
    if (devices.empty()) fail("no device of OpenCL 1.2 or later with a compiler was found on {}", describe());
    return devices;
  }

  std::string describe() override { return fmt::format("{}", fmt::join(platforms_, " and ")); }

  /// The program's own buffers have no addresses until they are wrapped.
  std::optional<foreign_memory> locate(const void* /*address*/) override { return {}; }

 private:
  std::vector<std::string> platforms_;
};

}  // namespace
}  // namespace ferry::detail::opencl

FERRY_MODULE_ENTRY { return static_cast<ferry::detail::backend_driver*>(new ferry::detail::opencl::opencl_backend); }
