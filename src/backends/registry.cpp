// The devices of this process.
#include "backends/registry.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include "backends/built_in.hpp"
#include "backends/presence.hpp"
#include "backends/sharing/node_share.hpp"
#include "core/configuration.hpp"
#include "core/fail.hpp"
#include "device/device_state.hpp"
#include "device/location.hpp"
#include "device/module.hpp"

// Nothing here is ever destroyed: handles may outlive main, and a vendor's library may be gone by then.

namespace ferry {
namespace detail {
namespace {

device make_device(std::unique_ptr<device_driver> driver) {
  return device{std::make_shared<device_state>(std::move(driver))};
}

/// A back end that lives in a module, and its devices.
class vendor {
 public:
  explicit vendor(backend kind) : status_{kind, false, {}} {}

  [[nodiscard]] backend kind() const { return status_.backend; }
  const backend_status& status() { return started().status_; }
  const std::vector<device>& devices() { return started().devices_; }

  std::optional<location> locate(const void* address) {
    if (!has_started_ && program_uses(kind())) started();
    backend_driver* driver = driver_.load(std::memory_order_acquire);
    const auto found = driver != nullptr ? driver->locate(address) : std::nullopt;
    if (!found) return {};
    const auto place = static_cast<std::size_t>(found->ordinal);
    if (place < devices_.size()) return location{&devices_[place].state(), found->kind};
    const std::scoped_lock lock{mutex_};
    return location{&in_other_contexts_.at(place - devices_.size()).state(), found->kind};
  }

  device device_with(const void* context) {
    if (devices().empty()) fail("there is no device of {}: {}", to_string(kind()), status_.detail);
    backend_driver& driver = *driver_.load();
    const std::scoped_lock lock{mutex_};
    for (const std::vector<device>* list : {&devices_, &in_other_contexts_})
      for (const device& each : *list)
        if (driver.is_in(each.state().driver(), context)) return each;
    const auto ordinal = static_cast<int>(devices_.size() + in_other_contexts_.size());
    return in_other_contexts_.emplace_back(make_device(driver.make_device_in(context, ordinal)));
  }

 private:
  vendor& started() {
    std::call_once(starting_, [this] {
      try {
        if (kind() == backend::opencl) {
          vendor_devices(backend::hip);  // which could not start afterwards
          require_room_for_opencl();
        }
        auto* driver = static_cast<backend_driver*>(load_module(to_string(kind())));
        for (auto& each : driver->make_devices()) devices_.push_back(make_device(std::move(each)));
        status_.detail = driver->describe();
        status_.available = true;
        driver_.store(driver, std::memory_order_release);
      } catch (const error& cause) {
        status_.detail = cause.what();
      }
      has_started_ = true;
    });
    return *this;
  }

  std::once_flag starting_;
  backend_status status_;
  std::vector<device> devices_;
  std::atomic<backend_driver*> driver_ = nullptr;
  std::atomic<bool> has_started_ = false;
  std::mutex mutex_;
  std::vector<device> in_other_contexts_;  ///< which the program has made known; they are numbered after the others
};

/// In order of preference.
const std::vector<vendor*>& vendors() {
  static const auto* const all = new std::vector{new vendor{backend::cuda}, new vendor{backend::hip},
                                                 new vendor{backend::sycl}, new vendor{backend::opencl}};
  return *all;
}

/// Why a device is not among the default ones; empty if it is.
std::string reason_to_leave_out(const device& candidate) {
  const device_description& what = candidate.state().description();
  if (what.is_cpu) return "a CPU";
  for (vendor* each : vendors()) {
    for (const device& earlier : each->devices()) {
      if (earlier == candidate) return {};
      if (is_same_hardware(what, earlier.state().description())) return "the same as " + earlier.name();
    }
  }
  return {};
}

backend_status status_of(vendor& of) {
  backend_status status = of.status();
  for (const device& each : of.devices())
    if (const std::string reason = reason_to_leave_out(each); !reason.empty())
      status.detail += fmt::format("; {} is {}, and used only if FERRY_DEVICES names it", each.name(), reason);
  return status;
}

vendor& vendor_of(backend kind) { return **std::ranges::find(vendors(), kind, &vendor::kind); }

/// FERRY_DEVICES may name emulated devices below this ordinal; make_emulated_device numbers its own from here.
constexpr int named_emulated_devices = 64;

device named_emulated_device(int ordinal, const configuration& settings) {
  if (ordinal >= named_emulated_devices)
    fail("FERRY_DEVICES names emulated:{}, but the last one is emulated:{}", ordinal, named_emulated_devices - 1);
  static auto* const mutex = new std::mutex;
  static auto* const made = new std::map<int, device>;
  const std::scoped_lock lock{*mutex};
  if (!made->contains(ordinal)) {
    const emulated_options options{settings.emulated_memory, settings.emulated_seed, settings.emulated_failure_rate};
    made->emplace(ordinal, make_device(make_emulated_driver(ordinal, options)));
  }
  return made->at(ordinal);
}

std::vector<device> chosen_by(const device_choice& choice, const configuration& settings) {
  if (choice.backend == to_string(backend::emulated))
    return {named_emulated_device(choice.ordinal.value_or(0), settings)};
  for (vendor* each : vendors()) {
    if (choice.backend != to_string(each->kind())) continue;
    const std::vector<device>& all = each->devices();
    if (all.empty()) fail("FERRY_DEVICES names {}, which is not available: {}", choice.backend, each->status().detail);
    if (!choice.ordinal) return all;
    if (std::cmp_less(*choice.ordinal, all.size())) return {all[static_cast<std::size_t>(*choice.ordinal)]};
    fail("FERRY_DEVICES names {}:{}, but the last one is {}", choice.backend, *choice.ordinal, all.back().name());
  }
  fail("FERRY_DEVICES names \"{}\", which is not a back end; use cuda:N, hip:N, sycl:N, opencl:N, emulated:N or host",
       choice.backend);
}

}  // namespace

std::optional<location> locate_foreign(const void* address) {
  for (vendor* each : vendors())
    if (const auto found = each->locate(address)) return found;
  return {};
}

const std::vector<device>& vendor_devices(backend kind) { return vendor_of(kind).devices(); }

device vendor_device(backend kind, int ordinal) {
  vendor& wanted = vendor_of(kind);
  const std::vector<device>& all = wanted.devices();
  if (all.empty()) fail("there is no {}:{}: {}", to_string(kind), ordinal, wanted.status().detail);
  if (ordinal < 0 || std::cmp_greater_equal(ordinal, all.size()))
    fail("there is no {}:{}: the last one is {}", to_string(kind), ordinal, all.back().name());
  return all[static_cast<std::size_t>(ordinal)];
}

device vendor_device_with(backend kind, const void* context) { return vendor_of(kind).device_with(context); }

device first_device_for(backend compiled_for) {
  for (const device& each : devices())
    if (runs_kernels(each.backend(), compiled_for)) return each;
  return host();
}

}  // namespace detail

device host() {
  static const auto* const only = [] {
    detail::current_configuration();  // a bad setting is reported at the first use of anything
    return new device{detail::make_device(detail::make_host_driver())};
  }();
  return *only;
}

std::vector<device> detail::node_devices() {
  host();  // so that it comes first in the statistics
  const auto settings = detail::current_configuration();
  std::vector<device> result;
  if (!settings->devices) {
    for (detail::vendor* each : detail::vendors())
      result.insert(result.end(), each->devices().begin(), each->devices().end());
    std::erase_if(result, [](const device& each) { return !detail::reason_to_leave_out(each).empty(); });
    return result;
  }
  for (const detail::device_choice& choice : *settings->devices) {
    for (const device& each : detail::chosen_by(choice, *settings)) {
      if (std::ranges::count(result, each) != 0) detail::fail("FERRY_DEVICES names {} twice", each.name());
      result.push_back(each);
    }
  }
  return result;
}

std::vector<device> devices() { return detail::own_devices(detail::node_devices()); }

std::vector<backend_status> backends() {
  std::vector<backend_status> all{{backend::host, true, "built in"},
                                  {backend::emulated, true, "built in; used only if FERRY_DEVICES names it"}};
  for (detail::vendor* each : detail::vendors()) all.push_back(detail::status_of(*each));
  return all;
}

device make_emulated_device(const emulated_options& options) {
  static std::atomic<int> next_ordinal = detail::named_emulated_devices;
  if (!(options.failure_rate >= 0 && options.failure_rate <= 1))  // NOLINT(readability-simplify-boolean-expr): NaN
    detail::fail("an emulated device's failure_rate is {}, but must be from 0 to 1", options.failure_rate);
  return detail::make_device(detail::make_emulated_driver(next_ordinal++, options));
}

}  // namespace ferry
