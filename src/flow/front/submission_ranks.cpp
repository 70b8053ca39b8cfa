// A submission's part in a flow over ranks.
#include <algorithm>

#include "flow/data_owner.hpp"
#include "flow/front/submission.hpp"
#include "flow/ranks/ownership.hpp"

namespace ferry::detail {
namespace {

class throwing_body final : public unbound_body {
 public:
  explicit throwing_body(std::exception_ptr thrown)
      : thrown_(std::move(thrown)) {}  // NOLINT(bugprone-throw-keyword-missing)
  void run_with(queue& /*on*/, std::string_view /*label*/, const binding* /*none*/) override {
    std::rethrow_exception(thrown_);
  }

 private:
  std::exception_ptr thrown_;
};

/// The owner of the largest slice that it writes, or else of the largest that it reads.
int rank_for(const stored_task& task) {
  if (task.options.rank >= 0) return task.options.rank;
  std::pair<bool, index_t> most{false, 0};
  int chosen = 0;
  for (const access_record& each : task.accesses) {
    const spread_array* array = each.slice.owner->state->spread.get();
    if (array == nullptr || array->of >= spread_array::kind::order) continue;
    const index_t bytes = box_of(each.slice).size() * each.slice.owner->shape.element_size;
    if (const std::pair weight{each.mode != access_mode::read && bytes > 0, bytes}; weight > most) {
      most = weight;
      chosen = owner_of(each.slice);
    }
  }
  return chosen;
}

}  // namespace

distributor& submission::all_ranks() const {
  flow_.refuse_in_own_block(who_.what);
  return *ranks();
}

submission::open_claim submission::begin(claim step) {
  if (ranks() == nullptr) return {};
  if (recorder_ == nullptr) return all_ranks().begin(step);
  step.to_check = std::exchange(to_check_, {});
  recorder_->add(std::move(step));
  return {};
}

void submission::end(const open_claim& rest) {
  if (ranks() == nullptr) return;
  recorder_ == nullptr ? ranks()->perform(rest) : recorder_->add(end_of_claim{});
}

recorded_task submission::failing(const stored_task& whole, const std::exception_ptr& thrown) {
  static const char kind = 0;
  stored_task task{.label = whole.label,
                   .options = {.is_special = true, .is_piece = true, .group = whole.options.group},
                   .host_body = std::make_shared<throwing_body>(thrown),
                   .kind = &kind};
  for (const access_record& each : whole.accesses)
    if (each.mode > access_mode::read && each.mode < access_mode::scratch)
      task.accesses.push_back({each.slice, access_mode::write});
  return {std::move(task)};
}

void submission::fail_here(const stored_task& whole, const std::exception_ptr& thrown) {
  const bool before = std::exchange(is_for_all_ranks_, false);
  emit(failing(whole, thrown));
  is_for_all_ranks_ = before;
}

void submission::here(const stored_task& whole, const std::function<void()>& submit) {
  is_for_all_ranks_ = false;
  try {
    submit();
  } catch (const error&) {
    fail_here(whole, std::current_exception());
  }
  is_for_all_ranks_ = true;
}

void submission::emit_for_all_ranks(recorded_task step) {
  const stored_task& task = step.task;
  const int rank = rank_for(task);
  claim all{fmt::format("task \"{}\"", task.label)};
  all.hash.add(rank);
  if (rank == flow_.rank_ && task.queue_body)
    all.likely_on = plans().places().only_accelerator(task.options.where, task.compiled_for);
  for (const access_record& each : task.accesses) all.add(rank, each);
  for (const access_record& each : task.options.tokens) {
    check_token(each);
    all.add(rank, each);
  }
  const open_claim rest = begin(std::move(all));
  if (rank == flow_.rank_) here(task, [&] { emit(step); });
  end(rest);
}

void submission::check_within_own_block(const access_record& access) const {
  const data_owner& handle = flow_.owner_for(who_, access.slice);
  if (!handle.state->spread) return;  // no other rank knows it
  const auto allows = [&](const access_record& declared, const region& part) {
    const bool suits = declared.mode != access_mode::read || access.mode == access_mode::read;
    return suits && declared.slice.owner->state == handle.state &&
           std::ranges::any_of(regions_of(*declared.slice.owner, declared.slice.ranges),
                               [&](const region& each) { return each.contains(part); });
  };
  for (const region& part : regions_of(handle, access.slice.ranges)) {
    if (std::ranges::none_of(*flow_.own_block_, [&](const access_record& each) { return allows(each, part); }))
      fail("{} uses \"{}\" in a way that for_own_blocks was not told of, or outside its block", who_.text(),
           handle.name);
  }
}

footprint& submission::bring_to_all_ranks(const access_record& access) {
  footprint& touched = footprint_of(access);
  if (ranks() == nullptr) return touched;
  claim step{fmt::format("{} \"{}\"", who_.what, name_of(access.slice))};
  step.add(every_rank, access);
  all_ranks().take(step);
  local_stores::localise(plans(), touched);
  return touched;
}

void submission::drop_copies(const data_slice& slice) {
  check({slice, access_mode::write});
  const spread_array* array = slice.owner->state->spread.get();
  if (array == nullptr || array->of == spread_array::kind::replicated) return;
  flow_.refuse_in_own_block(who_.what);
  claim step{fmt::format("drop_copies \"{}\"", name_of(slice))};
  for (const auto& [part, owner] : owned_regions(slice)) step.add(owner, slice, part, rank_mode::drop_copies);
  take(std::move(step));
}

void submission::discard_on_ranks(const data_slice& slice) {
  flow_.refuse_in_own_block(who_.what);
  const spread_array::kind of = slice.owner->state->spread->of;
  claim step{fmt::format("discard \"{}\"", name_of(slice))};
  // Adopted memory always has contents, which are then whatever is there.
  for (const auto& [part, owner] : owned_regions(slice)) {
    step.add(of == spread_array::kind::replicated ? every_rank : owner, slice, part,
             of == spread_array::kind::created ? rank_mode::erase : rank_mode::write);
  }
  take(std::move(step));
}

void submission::spread_ledger(const std::shared_ptr<data_owner>& ledger) {
  if (ledger->state->spread) return;
  all_ranks().add_array(*ledger, spread_array::kind::order);
  flow_.ledgers_.keep(ledger);
}

}  // namespace ferry::detail
