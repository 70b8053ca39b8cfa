#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "flow/front/stored_task.hpp"
#include "flow/replay/recording_state.hpp"
#include "flow/turn.hpp"

namespace ferry::detail {

/// One call that adds work to a flow. It holds the flow's turn, so no other thread's tasks come between its own. While
/// the thread is recording, the work goes to the recording instead of the planner.
class submission {
 public:
  /// Throws if the call cannot be made. Both strings must outlive it.
  submission(flow_state& flow, std::string_view what, std::optional<std::string_view> label = {})
      : flow_(flow),
        who_{what, label},
        turn_(flow, who_),
        recorder_(recorder_of(flow)),
        is_for_all_ranks_(flow.ranks_ && !flow.own_block_) {
    if (flow_.ranks_) flow_.ranks_->require_link();
    if (recorder_ == nullptr) flow_.resume();
  }

  [[nodiscard]] planner& plans() const { return flow_.engine_->plans(); }
  [[nodiscard]] graph& operations() const { return flow_.graph_; }
  [[nodiscard]] const flow_setup& setup() const { return flow_.setup(); }
  /// Null unless the thread is recording.
  [[nodiscard]] recording_state* recorder() const { return recorder_; }

  /// Throws if a task with this access would be refused for it. In a recording, the next task does that at each replay.
  void check(const access_record& access);
  void check_token(const access_record& token) const;
  [[nodiscard]] bool is_lent(const use& wanted) const { return flow_.loans_.conflicts(wanted); }
  /// For an access that has been checked.
  static void add_to(footprint& touched, const access_record& access);
  /// What a task with only this access would touch. It lasts until the next call.
  footprint& footprint_of(const access_record& access, bool may_be_unwritten = false);

  /// Gives scratch and reductions their memory, and adds the folds. If it throws, the task has had no effect.
  void submit(const task_request& task);
  void submit(const stored_task& task);
  void prefetch(const data_slice& slice, const device& to);
  void discard(const data_slice& slice);

  /// Plans a step of a recording. A fold goes beside the task that was planned before it.
  planned_task plan(const recorded_task& step);

  // For a flow over ranks. Each step of its program is a claim, which all ranks follow, around one rank's own tasks.

  /// What is left of a claim while those tasks are submitted.
  using open_claim = std::vector<rank_action>;

  [[nodiscard]] bool is_for_all_ranks() const { return is_for_all_ranks_; }
  /// Null for a flow of one process.
  [[nodiscard]] distributor* ranks() const { return flow_.ranks_ ? &*flow_.ranks_ : nullptr; }
  /// Throws within for_own_blocks.
  [[nodiscard]] distributor& all_ranks() const;
  [[nodiscard]] bool has_loans() const { return flow_.loans_.any(); }

  /// The claim takes over the checks so far.
  [[nodiscard]] open_claim begin(claim step);
  void end(const open_claim& rest);
  /// Calls `submit` with its tasks going to this rank alone. If that throws, `whole` fails as a task.
  void here(const stored_task& whole, const std::function<void()>& submit);
  /// Submits a task on this rank that throws, and writes what `whole` does.
  void fail_here(const stored_task& whole, const std::exception_ptr& thrown);
  /// Throws as the submission of a recorded step would have.
  void repeat_checks(const flow_state::caller& who, std::span<const access_record> accesses);

  /// Returns the footprint of the read on this rank.
  footprint& bring_to_all_ranks(const access_record& access);
  void drop_copies(const data_slice& slice);
  /// Gives a file's ledger to all ranks.
  void spread_ledger(const std::shared_ptr<data_owner>& ledger);

  /// The memory of scratch, or the private part of a reduction. It shares none with `taken`.
  data_slice make_temporary(const access_record& like, bool may_share = false, std::span<const data_slice> taken = {});
  /// Adds the task that folds a part into the slice of an access that reduces.
  void fold(const stored_task& task, const access_record& target, const data_slice& part);

 private:
  /// False, with no effect, unless it is the commonest task: a host body on tiles that the host has used before.
  [[gnu::flatten]] bool takes_shortcut(const task_request& task);
  void lower(stored_task task);
  void emit(recorded_task step);
  planned_task plan(const task_request& task);
  planned_task plan_unguarded(const recorded_task& step);
  void emit_for_all_ranks(recorded_task step);
  void take(claim step) { end(begin(std::move(step))); }
  void discard_on_ranks(const data_slice& slice);
  void check_within_own_block(const access_record& access) const;
  [[nodiscard]] static recorded_task failing(const stored_task& whole, const std::exception_ptr& thrown);
  [[nodiscard]] std::size_t tasks_at_once() const {
    return static_cast<std::size_t>(setup().workers) + setup().devices.size();
  }

  flow_state& flow_;
  const flow_state::caller who_;
  std::vector<data_slice> temporaries_;  ///< dropped after the turn
  std::vector<access_record> to_check_;  ///< likewise
  const flow_state::turn turn_;
  recording_state* const recorder_;
  bool is_for_all_ranks_;
  device_space* latest_place_ = nullptr;
};

}  // namespace ferry::detail
