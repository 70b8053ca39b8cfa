#include "flow/structure/group_state.hpp"

#include <algorithm>

#include <ferry/flow/task_group.hpp>

#include "core/fail.hpp"
#include "device/host_call.hpp"
#include "flow/flow_state.hpp"
#include "flow/graph/wrapping_body.hpp"
#include "flow/replay/recording_state.hpp"

namespace ferry {
namespace detail {

/// Counts a task as unfinished.
class group_state::membership {
 public:
  explicit membership(std::shared_ptr<group_state> of) : group(std::move(of)) { group->unfinished_.fetch_add(1); }
  membership(const membership&) = delete;
  membership& operator=(const membership&) = delete;
  ~membership() {
    if (group->unfinished_.fetch_sub(1) == 1) group->flow->operations().waits().wake();
  }

  const std::shared_ptr<group_state> group;
};

/// The membership is the first base, so a wait returns only after the task's own body has been destroyed.
class group_state::member final : private membership, public wrapping_body {
 public:
  member(operation& task, const std::shared_ptr<group_state>& of) : membership(of), wrapping_body(task) {
    task.cancellation = &group->cancelled;
  }
  member(const member&) = delete;
  member& operator=(const member&) = delete;
  ~member() override { node().cancellation = nullptr; }

  void run(queue& on, std::string_view label) override {
    if (group->cancelled.load())
      throw task_cancelled{fmt::format("task \"{}\" was cancelled with the group \"{}\"", label, group->name)};
    wrapping_body::run(on, label);
  }

  void end(const shared_failure& poison) noexcept override {
    if (poison && !poison->is_cancellation) group->note(poison);
    wrapping_body::end(poison);
  }
};

void group_state::enrol(const std::shared_ptr<group_state>& group, operation& task) {
  wrapping_body::wrap<member>(task, group);
}

void group_state::note(const shared_failure& poison) noexcept {
  const std::scoped_lock lock{mutex_};
  const auto place = std::ranges::lower_bound(failures_, poison->sequence, {}, &failure::sequence);
  if (place != failures_.end() && *place == poison) return;
  failures_.insert(place, poison);
  if (failures_.size() > failure_log::most_unseen) failures_.pop_back();
}

void group_state::wait() {
  if (flow->is_inside()) fail("a task waited for the group \"{}\" of its own flow; give it children instead", name);
  refuse_in_host_call("wait for a group");
  refuse_while_recording(*flow, "a wait for a group");
  graph& operations = flow->operations();
  operations.waits().wait_until([this] { return unfinished_.load() == 0; });

  std::unique_lock lock{mutex_};
  const std::vector<shared_failure> all = std::exchange(failures_, {});
  lock.unlock();
  // The other ranks have yet to be told, which the flow's next wait does.
  if (flow->rank_count() == 1)
    for (const shared_failure& each : all) operations.failures().report(*each, operations.submitted());
  if (!all.empty()) std::rethrow_exception(all.front()->thrown);
}

void join_group(task_heading& task, const task_group& group) {
  if (group.state()->flow != task.flow)
    fail("task \"{}\" cannot join the group \"{}\", which belongs to another flow", task.label, group.label());
  task.options.group = group.state();
}

}  // namespace detail

void task_group::wait() const { state_->wait(); }
void task_group::cancel() const noexcept { state_->cancelled.store(true); }
bool task_group::cancelled() const noexcept { return state_->cancelled.load(); }
const std::string& task_group::label() const { return state_->name; }

void task_group::throw_if_cancelled() const {
  if (cancelled()) throw task_cancelled{fmt::format("the group \"{}\" was cancelled", label())};
}

}  // namespace ferry
