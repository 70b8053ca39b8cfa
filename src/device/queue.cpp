#include <ferry/device/queue.hpp>

#include <cstdio>

#include "core/fail.hpp"
#include "device/capture_watch.hpp"
#include "device/device_state.hpp"
#include "device/host_call.hpp"
#include "device/live_queues.hpp"
#include "device/queue_state.hpp"

namespace ferry {
namespace detail {
namespace {

queue_state& existing(const std::unique_ptr<queue_state>& state) {
  if (!state) fail("a queue was used after it was moved from");
  return *state;
}

std::unique_ptr<queue_state> make_queue_state(const device& on, queue_priority priority) {
  refuse_in_host_call_or_capture("make a queue");
  return std::make_unique<queue_state>(on, on.state().driver().make_queue(priority), queue_state::origin::own);
}

}  // namespace

queue_state::queue_state(const ferry::device& on, std::shared_ptr<queue_driver> made, origin from)
    : device(on), driver(std::move(made)), origin_(from) {
  if (is_listed()) add_live_queue(*this);
}

queue_state::~queue_state() {
  const capture_pause paused = spoil_capture();
  if (!is_captured() && (!(is_wrapped() || is_drained) || !checks.empty() || !attachments.empty())) finish();
  if (!attachments.empty()) drop_attachments();
  if (is_listed()) remove_live_queue(*this);
}

bool queue_state::is_listed() const { return !device.state().is_host() && !is_captured(); }

void queue_state::finish() noexcept {
  bool has_ended = false;
  try {
    const device_scope scope{device};
    device.state().watching([&] { driver->wait(); });
    has_ended = true;
    for (const check& each : std::exchange(checks, {})) each();
  } catch (...) {
    // Otherwise the device is lost, which its next user finds, or the process is ending.
    if (has_ended) {
      std::fprintf(stderr, "ferry: a queue of %s ended with a failure that no wait reported: %s\n",
                   device.name().c_str(), describe(std::current_exception()).c_str());
    }
  }
}

// A library's clean-up may wait for the whole device, and would create a context on another if this were not current.
void queue_state::drop_attachments() noexcept {
  try {
    const capture_lock lock{device.state().turns()};
    const device_scope scope{device};
    attachments.clear();
  } catch (...) {  // NOLINT(bugprone-empty-catch): the device is lost, or the process is ending
  }
}

void queue_state::note_user() {
  refuse_in_host_call("use a queue");
  if (capture_watch* watch = capture_watch::current(); watch != nullptr && !watch->is_for(*this))
    watch->refuse("use another queue");
  const std::thread::id self = std::this_thread::get_id();
  if (last_user_.load(std::memory_order_relaxed) == self) return;
  if (is_listed()) add_queue_user(*this);
  last_user_.store(self, std::memory_order_relaxed);
}

void enqueue(queue& on, std::unique_ptr<host_work> work) { on.state().driver->run(std::move(work)); }

void* attachment(queue& of, const std::type_info& type, std::shared_ptr<void> (*make)(queue&)) {
  std::shared_ptr<void>& slot = of.state().attachments[type];
  if (!slot) {
    const capture_pause first_use;
    const device_scope scope{of.device()};
    slot = make(of);
  }
  return slot.get();
}

}  // namespace detail

queue::queue(const ferry::device& device, queue_priority priority)
    : queue(detail::make_queue_state(device, priority)) {}
queue::queue(std::unique_ptr<detail::queue_state> state) : state_(std::move(state)) {
  if (state_->is_wrapped()) state_->note_user();  // the program may have queued work on it already
}
queue::queue(queue&& other) noexcept = default;
queue& queue::operator=(queue&& other) noexcept = default;
queue::~queue() = default;

detail::queue_state& queue::state() const {
  detail::existing(state_).note_user();
  return *state_;
}

const device& queue::device() const { return detail::existing(state_).device; }

event queue::record(event_timing timing) { return state().record(timing); }

void queue::wait_for(const event& other) {
  if (other.state() == nullptr) return;
  if (other.state()->backend == device().backend()) {
    state().driver->wait_for(*other.state()->driver);
  } else {
    other.wait();
  }
}

void queue::wait() {
  device().state().watching([&] { state().driver->wait(); });
  std::vector<detail::queue_state::check> checks = std::exchange(state().checks, {});
  for (auto each = checks.begin(); each != checks.end(); ++each) {
    try {
      (*each)();
    } catch (...) {
      state().checks.assign(each + 1, checks.end());  // for the next wait
      throw;
    }
  }
}

bool queue::idle() const {
  detail::refuse_in_host_call_or_capture("ask about a queue");
  return device().state().watching([&] { return state_->driver->idle(); });
}

void queue::call_on_host(std::unique_ptr<detail::host_work> work) { enqueue_host_call(state(), std::move(work)); }

}  // namespace ferry
