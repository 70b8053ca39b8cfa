#include "flow/graph/graph.hpp"

#include <thread>

#include "flow/graph/draft.hpp"

namespace ferry::detail {
namespace {

/// In one piece, since each thread-local variable costs a call to find.
struct thread_claim {
  const graph* owner = nullptr;
  const graph* ending_detached_task = nullptr;
};
thread_local thread_claim claim_on_this_thread;

bool is_last(std::atomic<std::uint32_t>& count) { return count.fetch_sub(1, std::memory_order_acq_rel) == 1; }

void hand_to_runner(operation& ready) {
  ready.under_way.store(true, std::memory_order_relaxed);
  ready.runner->accept(ready);
}

bool hand_to_ender(operation& complete) {
  if (complete.ender == nullptr) return false;
  complete.until_finish.store(1, std::memory_order_relaxed);
  std::exchange(complete.ender, nullptr)->accept(complete);
  return true;
}

void count_late_failure(operation& ending, failure_log& failures) {
  if (!ending.late_failure) return;
  std::exception_ptr thrown = std::exchange(ending.late_failure, nullptr);
  if (!ending.poisoned.load(std::memory_order_acquire)) failures.fail(ending, std::move(thrown));
}

/// Returns the operation's poison.
shared_failure end_body(operation& ending, failure_log& failures) {
  shared_failure poison = ending.poisoned.load(std::memory_order_acquire) ? failures.settle(ending) : nullptr;
  if ((poison || ending.kind == operation_kind::marker) && ending.body != nullptr) ending.body->end(poison);
  ending.destroy_body();
  return poison;
}

}  // namespace

void graph::claim_this_thread() const { claim_on_this_thread.owner = this; }
bool graph::owns_this_thread() const {
  const thread_claim claim = claim_on_this_thread;
  for (const graph* each = claim.ending_detached_task; each != nullptr; each = each->outer_)
    if (each == this) return true;
  return claim.owner == this;
}

void graph::mark_issued(operation& issued, lane_position at) {
  issued.position = at;
  const shared_failure poison = issued.poisoned.load(std::memory_order_acquire) ? failures_.poison_of(issued) : nullptr;
  for (const edge* next = reversed(issued.issued.reach()); next != nullptr;) {
    const edge out = *std::exchange(next, next->next);
    out.to->waits[out.wait_slot] = at;
    if (poison && out.carries_data) failures_.infect(*out.to, poison);
    if (is_last(out.to->until_start)) hand_to_runner(*out.to);
  }
}

void graph::mark_complete(operation& complete) {
  if (!complete.follows_by_event() || is_last(complete.until_finish)) finish(complete);
}

void graph::mark_detached(operation& task) {
  task.until_finish.fetch_add(1, std::memory_order_relaxed);
  enter();
}

void graph::mark_returned(operation& task, bool awaits_program) {
  if (awaits_program && task.until_finish.load(std::memory_order_relaxed) > 1) {
    task.under_way.store(false, std::memory_order_relaxed);
    if (detached_.fetch_add(1) == 0) progress_.wake();
  }
  if (is_last(task.until_finish)) finish_detached(task);
}

void graph::mark_ended_outside(operation& task, std::exception_ptr thrown) {
  task.late_failure = std::exchange(thrown, nullptr);
  if (is_last(task.until_finish)) {
    // Bodies may hold handles, whose ends must not wait here.
    const graph* before = std::exchange(claim_on_this_thread.ending_detached_task, this);
    finish_detached(task);
    claim_on_this_thread.ending_detached_task = before;
  }
  leave();
}

void graph::finish_detached(operation& task) {
  if (!task.under_way.exchange(true, std::memory_order_relaxed)) detached_.fetch_sub(1);
  count_late_failure(task, failures_);
  finish(task);
}

void graph::finish(operation& first) {
  // A list instead of recursion, since one finish may bring about a long chain of others.
  first.next = nullptr;
  for (operation* list = &first; list != nullptr;) {
    operation& ending = *std::exchange(list, list->next);
    if (ending.runs_on_device()) {
      count_late_failure(ending, failures_);
      if (hand_to_ender(ending)) continue;
    }
    if (trace_) trace_->finish(ending, failures_);
    const bool is_marker = ending.kind == operation_kind::marker;
    const shared_failure poison = end_body(ending, failures_);

    for (const edge* next = reversed(ending.finished.reach()); next != nullptr;) {
      const edge out = *std::exchange(next, next->next);
      if (poison && out.carries_data) failures_.infect(*out.to, poison);
      if (!is_last(out.holds_start ? out.to->until_start : out.to->until_finish)) continue;
      if (out.holds_start && out.to->kind != operation_kind::marker) {
        hand_to_runner(*out.to);
      } else {
        out.to->next = std::exchange(list, out.to);
      }
    }

    progress_.count_one(is_marker);
  }
}

shared_failure graph::poison_of(const operation_ref& ref) const {
  if (ref.node == nullptr) return nullptr;
  if (ref.node->sequence == ref.sequence)
    return ref.node->poisoned.load(std::memory_order_relaxed) ? ref.node->poison : nullptr;
  const auto found = poison_of_reused_.find(ref.sequence);
  return found == poison_of_reused_.end() ? nullptr : found->second;
}

void graph::keep_poison_of(std::span<const operation_ref> writers) {
  decltype(poison_of_reused_) kept;
  for (const operation_ref& each : writers)
    if (const auto found = poison_of_reused_.find(each.sequence); found != poison_of_reused_.end()) kept.insert(*found);
  poison_of_reused_.swap(kept);
}

operation_ref graph::join(std::span<const operation_ref> earlier, std::unique_ptr<task_body> held) {
  draft marker{*this, operation_kind::marker, nullptr, {}};
  for (const operation_ref& each : earlier) marker.follow(each);
  marker.node().body = held.release();
  return marker.launch();
}

bool graph::wait_for_marker(const operation_ref& marker, duration patience) {
  return progress_.wait_until([&] { return has_finished(marker); }, patience);
}

void graph::wait_for_visitors() const {
  while (visitors_.load(std::memory_order_acquire) != 0) std::this_thread::yield();
}

}  // namespace ferry::detail
