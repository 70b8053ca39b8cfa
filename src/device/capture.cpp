#include "device/capture.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "device/capture_queue.hpp"
#include "device/capture_tracks.hpp"
#include "device/device_state.hpp"
#include "device/host_call.hpp"
#include "device/queue_state.hpp"

namespace ferry::detail {
namespace {

// A queue costs little until it has attachments, and a library's handle can hold tens of megabytes.
constexpr std::size_t most_capture_queues = 32;
constexpr std::ptrdiff_t most_capture_queues_with_attachments = 8;

bool has_attachments(const queue& one) { return !one.state().attachments.empty(); }

/// A capture under way. The queues go last, since their attachments may wait for the whole device.
class capture_run {
 public:
  capture_run(device on, std::chrono::milliseconds patience)
      : device_(std::move(on)),
        lock_(device_.state().turns(), patience),
        driver_(lock_ ? device_.state().driver().begin_capture() : nullptr) {}

  [[nodiscard]] bool has_begun() const { return driver_ != nullptr; }

  /// False if the step is refused.
  bool add(const capture_step& step) {
    const capture_tracks::choice chosen = tracks_.add(step.after, may_add_queue());
    if (chosen.track == queues_.size()) add_queue();
    queue_driver& inner = *inner_queues_[chosen.track];
    for (const std::size_t earlier : chosen.waits) driver_->follow(inner, earlier);

    queue& on = queues_[chosen.track];
    queue_state& state = on.state();
    const bool obeyed = watch_->run(*driver_, state, [&] { step.enqueue(on); });
    const bool has_checks = !std::exchange(state.checks, {}).empty();
    return obeyed && !has_checks && driver_->end_step(inner);
  }

  capture_result finish(std::size_t steps) {
    capture_driver::outcome made = driver_->finish();
    if (!made.graph) return {nullptr, std::min(made.culprit, steps)};
    return {std::make_shared<captured_work>(device_, std::move(queues_), std::move(made.graph), watch_->take_traffic()),
            steps};
  }

 private:
  [[nodiscard]] bool may_add_queue() const {
    return (queues_.empty() || driver_->can_branch()) && queues_.size() < most_capture_queues &&
           std::ranges::count_if(queues_, has_attachments) < most_capture_queues_with_attachments;
  }

  void add_queue() {
    std::unique_ptr<queue_driver> inner = driver_->make_queue();
    inner_queues_.push_back(inner.get());
    queues_.emplace_back(std::make_unique<queue_state>(device_, make_capture_queue(std::move(inner), watch_),
                                                       queue_state::origin::captured));
  }

  device device_;
  std::vector<queue> queues_;
  std::vector<queue_driver*> inner_queues_;
  capture_tracks tracks_;
  std::shared_ptr<capture_watch> watch_ = std::make_shared<capture_watch>();
  capture_lock lock_;
  std::unique_ptr<capture_driver> driver_;
};

capture_result try_to_capture(const device& on, std::span<const capture_step> steps,
                              std::chrono::milliseconds patience) {
  try {
    const device_scope scope{on};
    capture_run run{on, patience};
    if (!run.has_begun()) return {nullptr, steps.size(), true};
    for (std::size_t step = 0; step < steps.size(); ++step)
      if (!run.add(steps[step])) return {nullptr, step};
    return run.finish(steps.size());
  } catch (const device_fault& found) {
    on.state().lose(found.what());
  } catch (const error&) {  // NOLINT(bugprone-empty-catch): the work can still run without a graph
  }
  return {nullptr, steps.size()};
}

}  // namespace

captured_work::captured_work(device on, std::vector<queue> queues, std::unique_ptr<graph_driver> graph,
                             std::vector<captured_traffic> traffic)
    : device_(std::move(on)), queues_(std::move(queues)), traffic_(std::move(traffic)), graph_(std::move(graph)) {}

std::ptrdiff_t captured_work::queues_with_attachments() const {
  return std::ranges::count_if(queues_, has_attachments);
}

void captured_work::launch(queue& on) {
  refuse_in_capture("launch captured work");
  if (on.device() != device_)
    fail("work that was captured for {} cannot be launched on {}", device_.name(), on.device().name());
  queue_driver& driver = *on.state().driver;
  const std::scoped_lock lock{launching_};
  device_.state().watching([&] { graph_->launch(driver); });
  for (const captured_traffic& each : traffic_) {
    each.to.state().counters().bytes_in.add(each.bytes);
    each.from.state().counters().bytes_out.add(each.bytes);
  }
}

bool can_capture(const device& on) { return on.state().driver().can_capture(); }

capture_result capture(const device& on, std::span<const capture_step> steps, std::chrono::milliseconds patience) {
  refuse_in_host_call_or_capture("capture work");
  capture_result result{nullptr, steps.size()};
  if (can_capture(on) && !on.lost()) result = try_to_capture(on, steps, patience);
  if (on.lost()) fail<device_fault>("cannot capture work for a device that was lost: {}", on.state().fault());
  return result;
}

}  // namespace ferry::detail
