// What lies behind a queue and an event.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <thread>
#include <typeindex>
#include <unordered_map>
#include <vector>

#include <ferry/device/queue.hpp>

#include "device/driver.hpp"

namespace ferry::detail {

/// An event does not keep its device alive: pools hold events, and devices hold pools.
class event_state {
 public:
  event_state(const device& recorded_on, std::unique_ptr<event_driver> recorded, event_timing how);

  /// Makes a call on the driver, and tells the device of a fault.
  template <class Call>
  auto watching(Call call) const;
  [[nodiscard]] bool shares_device_with(const event_state& other) const;

  const ferry::backend backend;
  const event_timing timing;
  const std::unique_ptr<event_driver> driver;

 private:
  std::weak_ptr<device_state> device_;
};

/// Records a new event on a queue of `on`.
event record_event(const device& on, queue_driver& queue, event_timing timing);

/// Belongs to the one thread that uses the queue, except for what is const.
class queue_state {
 public:
  using check = std::function<void()>;
  enum class origin : std::uint8_t { own, wrapped, captured };

  queue_state(const ferry::device& on, std::shared_ptr<queue_driver> made, origin from);
  queue_state(const queue_state&) = delete;
  queue_state& operator=(const queue_state&) = delete;
  ~queue_state();

  [[nodiscard]] bool is_wrapped() const { return origin_ == origin::wrapped; }
  /// Whether its work goes into a graph, which lives no longer than the queue.
  [[nodiscard]] bool is_captured() const { return origin_ == origin::captured; }
  [[nodiscard]] event record(event_timing timing) const { return record_event(device, *driver, timing); }
  /// Notes that the calling thread uses the queue.
  void note_user();

  const ferry::device device;
  const std::shared_ptr<queue_driver> driver;

  /// Calls to make on the host once the work enqueued before them has ended, for work that reports a status. What one
  /// throws is the failure of the task that added it, or else comes out of queue::wait.
  std::vector<check> checks;
  bool is_drained = false;  ///< set by an owner that has waited and will add nothing, to save its destructor a call
  std::unordered_map<std::type_index, std::shared_ptr<void>> attachments;

 private:
  /// Whether it is in the list of live queues.
  [[nodiscard]] bool is_listed() const;
  void finish() noexcept;
  void drop_attachments() noexcept;

  const origin origin_;
  std::atomic<std::thread::id> last_user_;
};

}  // namespace ferry::detail
