#include "flow/run/device_executor.hpp"

#include <algorithm>
#include <system_error>

#include "core/fail.hpp"
#include "device/capture_lock.hpp"
#include "device/profiler.hpp"
#include "device/stager.hpp"
#include "flow/graph/copy_body.hpp"
#include "flow/graph/task_cost.hpp"
#include "flow/run/lane_choice.hpp"

namespace ferry::detail {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t most_in_flight = 512;  // a driver blocks its caller at about twice this
constexpr std::size_t most_bytes_in_flight = std::size_t{64} << 20U;
constexpr int issues_between_polls = 64;
constexpr auto longest_spin = 50us;
constexpr spin_clock::duration longest_sleep = 2ms;

thread_local const device_executor* this_executor = nullptr;

std::size_t bytes_over_link(const operation& one) {
  return one.follows_by_event() ? 0 : copy_body::of(one).what.bytes();
}

std::string_view staging_queue_name(const operation& copy) {
  return copy.kind == operation_kind::upload ? "staged uploads" : "staged downloads";
}

template <class Open>
void open_in_order(operation* newest_first, Open open) {
  for (operation* letter = reversed(newest_first); letter != nullptr;) open(*std::exchange(letter, letter->next));
}

}  // namespace

bool device_executor::backlog::can_issue() const {
  return !ready.empty() && in_flight < most_in_flight && (in_flight < 2 || bytes_in_flight < most_bytes_in_flight);
}

device_executor::device_executor(graph& operations, const device& on)
    : graph_(operations),
      device_(on),
      lanes_{{{on, queue_priority::normal, "kernels 0"},
              {on, queue_priority::normal, "kernels 1"},
              {on, queue_priority::normal, "kernels 2"},
              {on, queue_priority::normal, "kernels 3"},
              {on, queue_priority::high, "urgent 0"},
              {on, queue_priority::high, "urgent 1"},
              {on, queue_priority::high, "loans"},
              {on, queue_priority::high, "uploads"},
              {on, queue_priority::high, "downloads"}}} {}

device_executor::~device_executor() {
  if (!thread_.joinable()) return;
  {
    const std::scoped_lock lock{mutex_};
    stopping_ = true;
  }
  mail_came_.notify_one();
  thread_.join();
}

void device_executor::prepare() {
  if (thread_.joinable()) return;
  try {
    thread_ = std::thread{[this] { work(); }};
  } catch (const std::system_error& cause) {
    fail("cannot start a thread for {}: {}", device_.name(), cause.what());
  }
}

void device_executor::accept(operation& ready) noexcept {
  if (ready.issued.reached()) return post(returned_, ready);
  if (this_executor == this) return backlog_of(ready).ready.push(&ready);
  post(accepted_, ready);
}

void device_executor::post(mailbox& box, operation& letter) noexcept {
  const std::scoped_lock lock{mutex_};
  letter.next = std::exchange(box, &letter);
  has_mail_.store(true, std::memory_order_relaxed);
  if (std::exchange(sleeping_, false)) mail_came_.notify_one();
}

void device_executor::work() {
  this_executor = this;
  this_thread_seat() = seat_;
  graph_.claim_this_thread();
  if (graph_.trace() != nullptr) trace_.emplace(*graph_.trace(), device_.name());
  for (auto last_progress = spin_clock::now();;) {
    const bool mail = read_mail();
    const bool issued = issue_some();
    if (collect() || mail || issued) {
      last_progress = spin_clock::now();
    } else if (!rest(spin_clock::now() - last_progress)) {
      break;
    }
  }
  scope_.reset();
}

bool device_executor::read_mail() {
  if (!has_mail_.load(std::memory_order_relaxed)) return false;
  std::unique_lock lock{mutex_};
  has_mail_.store(false, std::memory_order_relaxed);
  const auto [accepted, staged, returned] =
      std::array{std::exchange(accepted_, nullptr), std::exchange(staged_, nullptr), std::exchange(returned_, nullptr)};
  lock.unlock();
  open_in_order(accepted, [this](operation& each) { backlog_of(each).ready.push(&each); });
  open_in_order(returned, [this](operation& each) { graph_.mark_complete(each); });
  open_in_order(staged, [this](operation& each) { end_unqueued(each); });
  return true;
}

bool device_executor::issue_some() {
  int issued = 0;
  for (backlog* sort : {&uploads_, &downloads_, &kernels_}) {
    for (int count = 0; count < issues_between_polls && sort->can_issue(); ++count, ++issued) {
      operation& next = *sort->ready.top();
      sort->ready.pop();
      ++sort->in_flight;
      sort->bytes_in_flight += bytes_over_link(next);
      issue(next);
    }
  }
  return issued > 0;
}

void device_executor::issue(operation& next) {
  const labelled_range range{next.label};
  if (!device_.lost()) {
    if (next.kind == operation_kind::download && !next.poisoned.load(std::memory_order_acquire))
      device_.state().counters().downloads_begun.add(1);
    if (!next.is_task() && !copy_body::of(next).is_direct_for(device_.state())) return stage(next);
    try {
      return enqueue(next);
    } catch (...) {
      device_.state().lose(describe(std::current_exception()));  // without events, no order can be promised
    }
  }
  collect();  // so that no work on this device is left to wait for
  next.late_failure = loss_of(next);
  end_unqueued(next);
}

void device_executor::enqueue(operation& next) {
  if (!scope_) scope_.emplace(device_);
  lane& chosen = lane_for(next);
  // Even a skipped operation takes its place in a queue, since later ones rely on the order that it implies.
  for (const lane_position& earlier : next.waits) chosen.wait_for(earlier);
  queue& on = chosen.own_queue();
  const bool runs = !next.poisoned.load(std::memory_order_acquire) || next.ends_loan || next.is_message();
  const bool for_cost = runs && next.cost != nullptr && next.cost->wants_sample();
  if (trace_) trace_->show(next, chosen.name());
  if (trace_ || for_cost) chosen.start_timing(for_cost);
  if (runs) {
    try {
      std::optional<task_context> context;
      std::optional<capture_lock> may_wait_for_device;
      if (next.is_task()) {
        context.emplace(next.label);
        may_wait_for_device.emplace(device_.state().turns());
      }
      next.body->run(on, next.label);
    } catch (...) {
      graph_.failures().fail(next, blame(next, std::current_exception()));
    }
  }
  graph_.mark_issued(next, chosen.add(next));
  if (is_short(next)) return;
  try {
    chosen.mark();
  } catch (const error& cause) {
    device_.state().lose(cause.what());
  }
}

void device_executor::stage(operation& copy) {
  if (copy.poisoned.load(std::memory_order_acquire)) return end_unqueued(copy);
  const copy_body& body = copy_body::of(copy);
  const auto way = copy.kind == operation_kind::upload ? stager::direction::upload : stager::direction::download;
  const auto ended = [this, &copy, &body](std::exception_ptr thrown) {
    if (thrown) {
      copy.late_failure = blame(copy, std::exchange(thrown, nullptr));
    } else {
      count_transfer(body.what.bytes(), body.to, body.from);
    }
    post(staged_, copy);
  };
  try {
    device_.state().staging().submit(body.what, way, ended,
                                     trace_ ? trace_->show_chunks_of(copy, staging_queue_name(copy)) : nullptr);
  } catch (...) {
    copy.late_failure = blame(copy, std::current_exception());
    end_unqueued(copy);
  }
}

bool device_executor::collect() {
  try {
    for (lane& each : lanes_) {
      if (device_.lost() || each.in_flight() == 0) continue;
      each.mark();
      each.collect(scratch_);
    }
  } catch (const error& cause) {
    device_.state().lose(cause.what());
  }
  if (device_.lost()) {
    const std::size_t survivors = scratch_.size();
    for (lane& each : lanes_) each.collect_all(scratch_);
    for (operation* each : std::span{scratch_}.subspan(survivors)) each->late_failure = loss_of(*each);
  }
  const bool any = !scratch_.empty();
  for (operation* each : scratch_) complete(*each);
  scratch_.clear();
  return any;
}

void device_executor::complete(operation& ended) {
  backlog& sort = backlog_of(ended);
  --sort.in_flight;
  sort.bytes_in_flight -= bytes_over_link(ended);
  graph_.mark_complete(ended);
}

void device_executor::end_unqueued(operation& ended) {
  if (ended.late_failure && !ended.poisoned.load(std::memory_order_acquire))
    graph_.failures().fail(ended, std::exchange(ended.late_failure, nullptr));
  if (trace_ && ended.poisoned.load(std::memory_order_acquire))
    trace_->show(ended, ended.follows_by_event() ? lanes_.front().name() : staging_queue_name(ended));
  graph_.mark_issued(ended, {});
  complete(ended);
}

bool device_executor::rest(spin_clock::duration quiet_for) {
  if (quiet_for < longest_spin) {
    spin_for(1us);
    std::this_thread::yield();
    return true;
  }
  const bool watching = std::ranges::any_of(lanes_, [](const lane& each) { return each.in_flight() > 0; });
  std::unique_lock lock{mutex_};
  const auto woken = [&] { return has_mail_.load(std::memory_order_relaxed) || stopping_; };
  sleeping_ = true;
  if (watching) {
    // A completion is noticed within an eighth of the time that it took, and long work costs the core next to nothing.
    mail_came_.wait_for(lock, std::min(quiet_for / 8, longest_sleep), woken);
  } else {
    mail_came_.wait(lock, woken);
  }
  sleeping_ = false;
  return !stopping_;
}

device_executor::backlog& device_executor::backlog_of(const operation& one) {
  if (one.follows_by_event()) return kernels_;
  return one.kind == operation_kind::upload ? uploads_ : downloads_;
}

lane& device_executor::lane_for(const operation& one) {
  const std::span all{lanes_};
  if (one.ends_loan) return all.last(3)[0];  // where the program's queue holds up no unrelated work
  if (!one.follows_by_event()) return all.last(2)[one.kind == operation_kind::upload ? 0 : 1];
  return choose_lane(one.priority > 0 ? all.subspan(normal_lanes, urgent_lanes) : all.first(normal_lanes), one);
}

std::exception_ptr device_executor::blame(const operation& victim, const std::exception_ptr& thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const device_fault& fault) {
    if (victim.is_task()) return thrown;  // the next poll finds out whether it is this device's
    return std::make_exception_ptr(device_fault{fmt::format("{} was lost: {}", name_of(victim), fault.what())});
  } catch (...) {
    if (victim.is_task()) return thrown;
    return std::make_exception_ptr(error{fmt::format("{} failed: {}", name_of(victim), describe(thrown))});
  }
}

std::exception_ptr device_executor::loss_of(const operation& victim) const {
  return std::make_exception_ptr(
      device_fault{fmt::format("{} was lost: {}", name_of(victim), device_.state().fault())});
}

}  // namespace ferry::detail
