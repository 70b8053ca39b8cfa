// The SYCL module: its devices, and the entry point that lists them.
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <shared_mutex>

#include "backends/sycl/sycl_queue.hpp"
#include "device/module.hpp"

namespace ferry::detail::sycl_backend {
namespace {

namespace about = ::sycl::info::device;
namespace about_intel = ::sycl::ext::intel::info::device;
using ::sycl::aspect;

std::string uuid_of(const ::sycl::device& device) {
  if (!device.has(aspect::ext_intel_device_info_uuid)) return {};
  const auto bytes = device.get_info<about_intel::uuid>();
  return {bytes.begin(), bytes.end()};
}

std::optional<bus_address> bus_of(const ::sycl::device& device) {
  if (!device.has(aspect::ext_intel_pci_address)) return {};
  bus_address found{};
  // NOLINTNEXTLINE(cert-err34-c, bugprone-unchecked-string-to-number-conversion)
  const int parts = std::sscanf(device.get_info<about_intel::pci_address>().c_str(), "%x:%x:%x.%x", &found.domain,
                                &found.bus, &found.device, &found.function);
  return parts == 4 ? std::optional{found} : std::nullopt;
}

device_description describe_device(const ::sycl::device& device, int ordinal) {
  return {.backend = backend::sycl,
          .ordinal = ordinal,
          .model = device.get_info<about::name>(),
          .memory = device.get_info<about::global_mem_size>(),
          .compute_units = static_cast<int>(device.get_info<about::max_compute_units>()),
          .uuid = uuid_of(device),
          .is_cpu = device.is_cpu(),
          .has_shared_memory = device.has(aspect::usm_shared_allocations),
          .copies_any_memory = device.is_cpu(),
          .reaches_kin = false,
          .largest_allocation = device.get_info<about::max_mem_alloc_size>() / memory_alignment * memory_alignment,
          .bus = bus_of(device)};
}

class sycl_device final : public device_driver {
 public:
  sycl_device(const ::sycl::device& device, std::optional<::sycl::context> context, int ordinal)
      : device_driver(describe_device(device, ordinal)), target_(device, std::move(context), ordinal) {}

  void* allocate(std::size_t bytes, memory_kind kind) override {
    if (kind == memory_kind::shared && !description.has_shared_memory) fail("{} has no shared memory", target_.name);
    using ::sycl::usm::alloc;
    const alloc sort = kind == memory_kind::device   ? alloc::device
                       : kind == memory_kind::pinned ? alloc::host
                                                     : alloc::shared;
    void* const memory = target_.checked("allocating memory", [&] {
      return ::sycl::aligned_alloc(memory_alignment, bytes, target_.device, target_.context(), sort);
    });
    if (memory != nullptr && kind == memory_kind::device) allocated_ += bytes;
    return memory;
  }

  void release(void* memory, std::size_t bytes, memory_kind kind) noexcept override {
    try {
      ::sycl::free(memory, target_.context());
    } catch (...) {  // NOLINT(bugprone-empty-catch): the device is lost, or the process is ending
    }
    if (kind == memory_kind::device) allocated_ -= bytes;
  }

  std::size_t free_memory() override {
    if (!target_.device.has(aspect::ext_intel_free_memory))
      return description.memory - std::min(description.memory, allocated_.load());
    return target_.checked("asking for the free memory",
                           [&] { return target_.device.get_info<about_intel::free_memory>(); });
  }

  bool pin(const void* /*memory*/, std::size_t /*bytes*/) override { return false; }

  std::unique_ptr<queue_driver> make_queue(queue_priority priority) override {
    namespace property = ::sycl::property::queue;
    const ::sycl::property_list normal{property::in_order{}, property::enable_profiling{}};
    const ::sycl::property_list high{property::in_order{}, property::enable_profiling{},
                                     ::sycl::ext::oneapi::property::queue::priority_high{}};
    return sycl_backend::make_queue(target_, markers_,
                                    target_.make_queue(priority == queue_priority::high ? high : normal));
  }
  std::unique_ptr<event_driver> make_event(event_timing /*timing*/) override {
    return sycl_backend::make_event(target_, {});
  }
  std::unique_ptr<queue_driver> wrap_queue(void* native) override {
    const auto& queue = *static_cast<::sycl::queue*>(native);
    if (!queue.is_in_order()) fail("cannot wrap a queue for {}: it runs its commands out of order", target_.name);
    return sycl_backend::make_queue(target_, markers_, queue);
  }
  std::unique_ptr<event_driver> wrap_event(void* native) override {
    std::call_once(wrapping_, [&] { unordered_.emplace(target_.make_queue({})); });
    return sycl_backend::make_event(target_, target_.checked("wrapping an event", [&] {
      return markers_.add(unordered_.value(), {*static_cast<::sycl::event*>(native)});
    }));
  }

  void* native() override { return &target_.native(); }
  bool reaches(device_driver& /*peer*/) override { return false; }

  std::optional<memory_kind> kind_of(const void* address) {
    using ::sycl::usm::alloc;
    const alloc sort = ::sycl::get_pointer_type(address, target_.context());
    if (sort == alloc::unknown) return {};
    if (sort == alloc::host) return memory_kind::pinned;
    if (::sycl::get_pointer_device(address, target_.context()) != target_.device) return {};
    return sort == alloc::device ? memory_kind::device : memory_kind::shared;
  }

 private:
  target target_;
  marker_source markers_{target_};
  std::atomic<std::size_t> allocated_ = 0;
  std::once_flag wrapping_;
  std::optional<::sycl::queue> unordered_;  ///< for the markers that follow the program's events
};

/// Those of Level Zero come first, since OpenCL shows Intel's GPUs too.
std::vector<::sycl::device> usable_devices() {
  std::vector<::sycl::device> all = ::sycl::device::get_devices();
  std::erase_if(all, [](const ::sycl::device& each) {
    return !each.has(aspect::usm_device_allocations) || !each.has(aspect::usm_host_allocations);
  });
  std::ranges::stable_partition(all, [](const auto& each) { return each.get_backend() != ::sycl::backend::opencl; });
  return all;
}

class sycl_module final : public backend_driver {
 public:
  std::vector<std::unique_ptr<device_driver>> make_devices() override {
    std::vector<std::unique_ptr<device_driver>> devices;
    try {
      for (const ::sycl::device& each : usable_devices()) {
        devices.push_back(make(each, {}, static_cast<int>(devices.size())));
        const auto platform = each.get_platform().get_info<::sycl::info::platform::name>();
        if (std::ranges::count(platforms_, platform) == 0) platforms_.push_back(platform);
      }
    } catch (const ::sycl::exception& cause) {
      fail("{}", cause.what());
    }
    if (devices.empty())
      fail("no SYCL device with unified shared memory was found; is the lib folder of DPC++ on LD_LIBRARY_PATH?");
    return devices;
  }

  bool is_in(device_driver& device, const void* context) override {
    const auto &own = *static_cast<sycl_target*>(device.native()), &other = *static_cast<const sycl_target*>(context);
    return own.device == other.device && own.context == other.context;
  }

  std::unique_ptr<device_driver> make_device_in(const void* context, int ordinal) override {
    const auto& wanted = *static_cast<const sycl_target*>(context);
    return make(wanted.device, wanted.context, ordinal);
  }

  std::string describe() override { return fmt::format("{}", fmt::join(platforms_, " and ")); }

  // SYCL can be asked only about a context, so unlike other back ends this creates the default ones.
  std::optional<foreign_memory> locate(const void* address) override {
    const std::shared_lock lock{mutex_};
    for (sycl_device* each : devices_) {
      try {
        if (const std::optional<memory_kind> kind = each->kind_of(address)) return {{each->description.ordinal, *kind}};
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a device that cannot start has no memory
      }
    }
    return {};
  }

 private:
  std::unique_ptr<device_driver> make(const ::sycl::device& device, std::optional<::sycl::context> context,
                                      int ordinal) {
    auto made = std::make_unique<sycl_device>(device, std::move(context), ordinal);
    const std::scoped_lock lock{mutex_};
    devices_.push_back(made.get());
    return made;
  }

  std::vector<std::string> platforms_;
  std::shared_mutex mutex_;
  std::vector<sycl_device*> devices_;
};

}  // namespace
}  // namespace ferry::detail::sycl_backend

FERRY_MODULE_ENTRY { return static_cast<ferry::detail::backend_driver*>(new ferry::detail::sycl_backend::sycl_module); }
