// The calls of a flow that come from destructors, and so cannot throw or be refused.
#include "device/host_call.hpp"
#include "flow/flow_state.hpp"
#include "flow/plan/coherence.hpp"
#include "flow/turn.hpp"

namespace ferry::detail {

bool flow_state::end_data(data_state& data, urgency of_end) {
  if (!data.adopted) return true;
  if (!await_users(data, of_end)) return false;
  if (!graph_.failures().any_ever()) return true;
  heal(graph_, data);  // as in wait()
  return await_users(data, of_end);
}

template <class Step>
void flow_state::clean_up(const Step& step, patience with_others) noexcept {
  if (is_closed()) return;
  std::unique_lock lock{turns_, std::defer_lock};
  if (!is_inside() && !in_host_call() && !lock.try_lock() && with_others == patience::waits) lock.lock();
  if (!lock) return defer(step);
  const turn mine{*this, std::move(lock)};
  // A loan must end before its data does.
  if (any_deferred_.load(std::memory_order_acquire)) release_deferred();
  clean_up_now(std::cref(step), urgency::now);  // which allocates nothing
}

void flow_state::release(data_state& data) noexcept {
  const auto step = [this, &data](urgency of_end) {
    std::vector<data_state*> memories{&data};
    const auto limit = data.spread ? ranks_->link().limit_wait_if_unwinding() : nullptr;
    if (data.spread) {
      if (!ranks_->link().failure()) ranks_->bring_home(data);
      if (const std::optional<local_stores>& stores = data.spread->stores)
        for (const local_stores::block& each : stores->blocks()) memories.push_back(each.memory);
    }
    if (!std::ranges::all_of(memories, [&](data_state* each) { return end_data(*each, of_end); })) return false;
    if (data.spread) ranks_->remove_array(data);
    for (data_state* each : memories) engine_->release(*each);
    return true;
  };
  clean_up(step, patience::waits);
}

void flow_state::take_back(const loan_record& lent) noexcept {
  if (!lent.to_queue) return loans_.remove(lent.number);
  if (!in_host_call()) lent.to_queue->mark_return();
  const auto step = [this, number = lent.number, from = lent.to_queue](urgency /*never_blocks*/) {
    loans_.remove(number);
    engine_->loans().take_back(from);
    return true;
  };
  clean_up(step, patience::gives_up);
}

bool flow_state::clean_up_now(const clean_up_step& step, urgency of_step) noexcept {
  try {
    if (engine_ && !graph_.damaged()) return step(of_step);
  } catch (...) {
    graph_.mark_damaged();
    if (ranks_) ranks_->link().give_up(std::current_exception());
  }
  const std::uint64_t last = graph_.submitted();
  const turn_lock::pause others_may_call{turns_};
  graph_.waits().wait_for_count(last);  // the program may now free the memory
  return true;
}

void flow_state::defer(clean_up_step step) {
  const std::scoped_lock lock{deferred_mutex_};
  deferred_.push_back(std::move(step));
  any_deferred_.store(true, std::memory_order_release);
}

void flow_state::release_deferred() {
  // One at a time, so that they keep their order if one gives up the turn and another thread goes on with them.
  std::unique_lock lock{deferred_mutex_};
  for (std::size_t left = deferred_.size(); left > 0 && !deferred_.empty(); --left) {
    clean_up_step step = std::move(deferred_.front());
    deferred_.pop_front();
    any_deferred_.store(!deferred_.empty(), std::memory_order_relaxed);
    lock.unlock();
    if (!clean_up_now(step, urgency::not_before_detached_tasks)) defer(std::move(step));
    step = nullptr;
    lock.lock();
  }
}

}  // namespace ferry::detail
