#include <ferry/device/device.hpp>

#include "core/configuration.hpp"
#include "core/fail.hpp"
#include "device/device_state.hpp"
#include "device/host_call.hpp"
#include "device/stager.hpp"

namespace ferry {

std::string_view to_string(backend kind) {
  switch (kind) {
    case backend::host: return "host";
    case backend::emulated: return "emulated";
    case backend::cuda: return "cuda";
    case backend::opencl: return "opencl";
    case backend::hip: return "hip";
    case backend::sycl: return "sycl";
  }
  return "unknown";
}

const std::string& device::name() const { return state_->name(); }
const std::string& device::model() const { return state_->description().model; }
backend device::backend() const { return state_->backend(); }
std::size_t device::memory() const { return state_->description().memory; }
std::size_t device::memory_limit() const { return state_->memory_limit(); }
std::size_t device::memory_held() const { return state_->pool(memory_kind::device).held(); }
int device::compute_units() const { return state_->description().compute_units; }
bool device::has_shared_memory() const { return state_->description().has_shared_memory; }
bool device::lost() const { return state_->lost(); }
device_statistics device::statistics() const { return state_->counters().read(); }

void device::trim() const {
  detail::refuse_in_host_call_or_capture("free memory");
  for (const memory_kind kind : {memory_kind::device, memory_kind::pinned, memory_kind::shared})
    state_->pool(kind).trim();
  state_->workspaces().trim();
}

namespace detail {

device_state::device_state(std::unique_ptr<device_driver> driver)
    : driver_(std::move(driver)),
      name_(is_host() ? "host" : fmt::format("{}:{}", to_string(backend()), description().ordinal)),
      counters_(make_counters(name_, description().uuid)),
      pools_{{{*this, memory_kind::device}, {*this, memory_kind::pinned}, {*this, memory_kind::shared}}},
      stager_(std::make_unique<stager>(*this)) {}

device_state::~device_state() = default;

std::size_t device_state::memory_limit() const {
  return is_host() ? description().memory : current_configuration()->device_memory.of(description().memory);
}

void device_state::lose(const std::string& cause) {
  std::call_once(losing_, [&] {
    fault_ = cause;
    lost_.store(true, std::memory_order_release);
  });
}

}  // namespace detail

device_scope::device_scope(const device& target) : target_(target.state()), previous_(target_.driver().enter()) {}
device_scope::~device_scope() { target_.driver().leave(previous_); }

}  // namespace ferry
