#include "flow/front/submission.hpp"

#include <algorithm>

#include "flow/ranks/ownership.hpp"

namespace ferry::detail {

void submit(flow_state& flow, const task_request& request) { submission{flow, "task", request.label}.submit(request); }

void submission::check(const access_record& access) {
  if (access.mode == access_mode::scratch) return;
  const access_mode of_fold = access.mode == access_mode::reduce ? access_mode::update : access_mode::write;
  const access_record plain = access.mode > access_mode::scratch ? access_record{access.slice, of_fold} : access;
  if (flow_.own_block_) check_within_own_block(plain);
  if (flow_.ranks_ && !is_for_all_ranks_) return;  // its claim has been checked
  if (recorder_ == nullptr) return void(footprint_of(plain));
  (void)flow_.owner_for(who_, access.slice);  // all else may have changed by the time of a replay
  to_check_.push_back(plain);
}

void submission::check_token(const access_record& token) const {
  if (const data_owner& handle = flow_.owner_for(who_, token.slice); flow_.own_block_ && handle.state->spread)
    fail("{} comes from for_own_blocks, where the token \"{}\" could not order it with other ranks' tasks", who_.text(),
         handle.name);
}

void submission::add_to(footprint& touched, const access_record& access) {
  touched.add(*access.slice.owner->state, access.slice.owner->shape, access);
}

footprint& submission::footprint_of(const access_record& access, bool may_be_unwritten) {
  flow_.touched_.clear();
  flow_.add_use(who_, access, may_be_unwritten);
  return flow_.touched_;
}

void submission::submit(const task_request& task) {
  const bool is_direct = recorder_ == nullptr && !flow_.ranks_;
  if (is_direct && takes_shortcut(task)) return;
  const auto is_plain = [](const access_record* each) { return each->mode < access_mode::scratch; };
  if (is_direct && std::ranges::all_of(task.accesses, is_plain)) {
    plan(task);
  } else {
    lower(stored_task::from(task));
  }
}

void submission::submit(const stored_task& task) {
  task.as_request([&](const task_request& request) { submit(request); });
}

void submission::emit(recorded_task step) {
  if (is_for_all_ranks_) return emit_for_all_ranks(std::move(step));
  for (const access_record& each : step.task.options.tokens) check_token(each);
  if (recorder_ == nullptr) {
    plan(step);
    return;
  }
  step.to_check = std::exchange(to_check_, {});
  recorder_->add(std::move(step));
}

planned_task submission::plan(const task_request& task) {
  footprint& touched = flow_.touched_;
  const flow_state::caller who{"task", task.label};
  const auto was_claimed = [&](const access_record& each) {
    return flow_.ranks_ && flow_.owner_for(who, each.slice).state->spread;
  };
  touched.clear();
  for (const access_record* each : task.accesses)
    flow_.add_use(who, *each, task.options.is_piece || was_claimed(*each));
  for (const access_record& each : task.options.tokens)
    touched.add_token(*flow_.owner_for(who, each.slice).state, each.mode);
  if (flow_.ranks_) local_stores::localise(plans(), touched);
  const planned_task planned = plans().plan_task(task, touched);
  latest_place_ = planned.space;
  return planned;
}

void submission::repeat_checks(const flow_state::caller& who, std::span<const access_record> accesses) {
  for (const access_record& each : accesses) {
    flow_.touched_.clear();
    flow_.add_use(who, each);
  }
}

planned_task submission::plan(const recorded_task& step) {
  repeat_checks({"task", step.task.label}, step.to_check);
  if (!flow_.ranks_) return plan_unguarded(step);
  try {
    return plan_unguarded(step);
  } catch (const error&) {
    return plan_unguarded(failing(step.task, std::current_exception()));  // the other ranks have not seen it
  }
}

planned_task submission::plan_unguarded(const recorded_task& step) {
  const auto plan_request = [&](const task_request& request) { return plan(request); };
  if (!step.is_fold) return step.task.as_request(plan_request);

  stored_task fold = step.task;
  fold.options.where = host();
  std::optional<planned_task> planned;
  if (latest_place_ != nullptr && runs_kernels(latest_place_->device().backend(), fold.compiled_for)) {
    stored_task beside = fold;
    beside.options.where = latest_place_->device();
    try {
      planned = beside.as_request(plan_request);
    } catch (const out_of_memory&) {  // NOLINT(bugprone-empty-catch): the host has room
    }
  }
  if (!planned) planned = fold.as_request(plan_request);
  flow_.folds_.add(flow_.graph_, planned->operation, flow_.touched_.uses[0].where.bytes(), 2 * tasks_at_once());
  return *planned;
}

void submission::prefetch(const data_slice& slice, const device& to) {
  check({slice, access_mode::read});
  to_check_.clear();
  // Among ranks it moves only this one's blocks, and sends no message.
  std::vector<data_slice> parts{slice};
  if (is_for_all_ranks_ && has_own_indices(*slice.owner)) parts = blocks_of(slice, true);
  const auto hint = [slice, parts, to](submission& call) {  // all ranks keep the slice for equally long
    for (const data_slice& each : parts) {
      footprint& touched = call.footprint_of({each, access_mode::read}, call.ranks() != nullptr);
      local_stores::localise(call.plans(), touched);
      call.plans().prefetch(to, touched);
    }
  };
  if (recorder_ == nullptr) return hint(*this);
  recorder_->add([hint](submission& call) {
    try {
      hint(call);
    } catch (const error&) {
      if (call.ranks() == nullptr) throw;  // otherwise the other ranks are waiting for the rest of the replay
    }
  });
}

void submission::discard(const data_slice& slice) {
  const access_record access{slice, access_mode::write};
  check(access);
  if (flow_.ranks_ && slice.owner->state->spread) discard_on_ranks(slice);
  if (recorder_ == nullptr) return plans().discard(footprint_of(access), false);
  recorder_->add([=](submission& call) { call.plans().discard(call.footprint_of(access), true); });
}

}  // namespace ferry::detail
