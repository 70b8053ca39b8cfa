#include "core/fail.hpp"
#include "device/device_state.hpp"
#include "device/host_call.hpp"
#include "device/queue_state.hpp"

namespace ferry {
namespace detail {

event_state::event_state(const device& recorded_on, std::unique_ptr<event_driver> recorded, event_timing how)
    : backend(recorded_on.backend()),
      timing(how),
      driver(std::move(recorded)),
      device_(recorded_on.state().weak_from_this()) {}

template <class Call>
auto event_state::watching(Call call) const {
  refuse_in_host_call_or_capture("use an event");
  try {
    return call(*driver);
  } catch (const device_fault& found) {
    if (const auto device = device_.lock()) device->lose(found.what());
    throw;
  }
}

bool event_state::shares_device_with(const event_state& other) const {
  return !device_.owner_before(other.device_) && !other.device_.owner_before(device_);
}

event record_event(const device& on, queue_driver& queue, event_timing timing) {
  std::unique_ptr<event_driver> recorded = on.state().driver().make_event(timing);
  queue.record(*recorded);
  return event{std::make_shared<event_state>(on, std::move(recorded), timing)};
}

}  // namespace detail

bool event::done() const {
  return !state_ || state_->watching([](detail::event_driver& driver) { return driver.done(); });
}

void event::wait() const {
  if (state_) state_->watching([](detail::event_driver& driver) { driver.wait(); });
}

double event::seconds_since(const event& start) const {
  const auto is_timed = [](const event& each) { return each.state_ && each.state_->timing == event_timing::on; };
  if (!is_timed(*this) || !is_timed(start))
    detail::fail("seconds_since needs two events that were recorded with event_timing::on");
  if (!state_->shares_device_with(*start.state_)) detail::fail("seconds_since needs two events of one device");
  start.wait();
  wait();
  return state_->watching([&](detail::event_driver& driver) { return driver.seconds_since(*start.state_->driver); });
}

}  // namespace ferry
