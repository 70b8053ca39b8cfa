// The calls of a flow that block. They give up the turn meanwhile, since another thread may have calls to make before
// it can bring about what they wait for. So whatever they knew of the plan may be out of date afterwards.
#include <algorithm>

#include "flow/flow_state.hpp"
#include "flow/graph/backoff.hpp"
#include "flow/replay/recording_state.hpp"
#include "flow/turn.hpp"

namespace ferry::detail {

void flow_state::await_room() {
  backoff pace;
  while (const std::uint64_t count = graph_.count_for_room()) {
    const std::uint64_t before = graph_.finished();
    step_out([&] { graph_.waits().wait_for_count(count, pace.next()); });
    if (graph_.finished() == before) graph_.widen_if_stalled(pace.spent());
  }
}

void flow_state::await_through(std::uint64_t last) {
  if (graph_.finished() < last) step_out([&] { graph_.waits().wait_for_count(last); });
  if (graph_.submitted() == last) return;
  // Later operations have been counted too.
  if (const std::vector<operation_ref> rest = graph_.pending_through(last); !rest.empty()) await(graph_.join(rest));
}

std::uint64_t flow_state::await_all() {
  const std::uint64_t last = graph_.submitted();
  await_through(last);
  return last;
}

void flow_state::await(const operation_ref& marker) {
  if (graph::is_pending(marker)) step_out([&] { graph_.wait_for_marker(marker); });
}

bool flow_state::await_users(data_state& adopted, urgency of_end) {
  const auto gives_way = [&] { return of_end == urgency::not_before_detached_tasks && graph_.has_detached_tasks(); };
  for (;;) {
    engine_->plans().write_back(adopted);
    const std::vector<operation_ref> users = adopted.users();
    if (users.empty()) return true;
    if (gives_way()) return false;
    const operation_ref unused = graph_.join(users);
    step_out([&] { graph_.waits().wait_until([&] { return graph::has_finished(unused) || gives_way(); }); });
  }
}

bool flow_state::write_back() {
  // These are still changing, so they are not written back.
  std::vector<loan_book::entry> changing = loans_.copies();
  std::erase_if(changing, [](const loan_book::entry& each) { return !each.writes; });
  for (const auto& each : changing) each.data->host.invalidate(each.where);
  engine_->plans().write_back();
  for (const auto& each : changing) {
    binding as_before;
    touched_.clear();
    touched_.add_region(*each.data, each.where, access_mode::write);
    engine_->plans().plan_loan(touched_, as_before);
  }
  return changing.empty();
}

std::uint64_t flow_state::hand_back() {
  bool is_whole = write_back();
  std::uint64_t last = await_all();
  const bool has_rested = graph_.submitted() == last;
  if (engine_->heal_through(last)) {
    // Where a write-back failed, a device still has the bytes, and they get one more chance.
    is_whole = write_back();
    last = await_all();
  }
  if (is_whole && has_rested && graph_.submitted() == last) {
    engine_->hand_back();
  } else {
    engine_->hand_back_through(last);
  }
  return last;
}

void flow_state::wait() {
  refuse_while_recording(*this, "wait");
  const turn mine{*this, {"wait"}};
  begin_wait();
  std::uint64_t last = 0;
  try {
    last = hand_back();
  } catch (...) {
    if (ranks_) ranks_->link().give_up(std::current_exception());
    await_all();
    throw;
  }
  rethrow_failure(last);
}

void flow_state::wait_for_tasks() {
  refuse_while_recording(*this, "wait_for_tasks");
  const turn mine{*this, {"wait_for_tasks"}};
  begin_wait_for_tasks();
  const std::uint64_t last = await_all();
  if (graph_.submitted() == last) engine_->rest();
  rethrow_failure(last);
}

void flow_state::rethrow_failure(std::uint64_t last) {
  if (any_deferred_.load(std::memory_order_acquire)) {
    const bool is_alone = graph_.submitted() == last;
    release_deferred();
    if (is_alone) last = await_all();
  }
  const shared_failure first = graph_.failures().report_all(last);
  const std::optional<std::string> of_any_rank = ranks_ ? ranks_->share_failure(first) : std::nullopt;
  if (first) std::rethrow_exception(first->thrown);
  if (of_any_rank) throw error{*of_any_rank};
}

std::optional<std::string> flow_state::close() noexcept {
  if (is_closed()) return {};
  if (is_inside()) return "it was destroyed by one of its own tasks";
  const turn mine{*this};
  const auto limit = ranks_ ? ranks_->link().limit_wait_if_unwinding() : nullptr;
  std::optional<std::string> unseen;
  try {
    if (ranks_ && !graph_.damaged() && !ranks_->link().failure()) {
      engine_->loans().take_all_back();
      ranks_->bring_all_home("the end of the flow");
    }
    for (bool is_over = false; !is_over && !graph_.damaged();) {
      engine_->loans().take_all_back();
      is_over = hand_back() == graph_.submitted();
    }
  } catch (...) {
    unseen = describe(std::current_exception());
  }
  if (ranks_ && (unseen || graph_.damaged()))
    ranks_->link().give_up(std::make_exception_ptr(error{unseen.value_or("it ran out of host memory")}));
  graph_.wait_for_all();
  graph_.wait_for_visitors();
  const shared_failure first = graph_.failures().report_all(graph_.submitted());
  if (first) unseen = first->cause;
  if (ranks_) unseen = leave_ranks(first);
  ranks_.reset();
  engine_.reset();
  closed_.store(true, std::memory_order_release);
  const std::scoped_lock deferring{deferred_mutex_};
  deferred_.clear();
  ledgers_ = {};
  return unseen;
}

}  // namespace ferry::detail
