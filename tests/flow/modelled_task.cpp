#include "flow/modelled_task.hpp"

#include <algorithm>
#include <list>
#include <thread>

namespace ferry::test {
namespace {

constexpr index_t scratch_bytes = 5;

bool is_reduction(const argument& it) { return it.mode >= access_mode::reduce; }
bool needs_old_contents(const argument& it) { return it.mode < access_mode::write; }

std::uint64_t guarded_step(std::uint64_t state, std::uint64_t seed, bool commutes) {
  return (commutes ? state : state * 31) + seed;
}

/// False if the slice was spoiled, and stays so.
bool fold(const argument& into, const std::vector<std::uint8_t>& part) {
  const bool replaces = into.mode == access_mode::reduce_anew;
  if (!replaces && into.array->is_poisoned(into.slice)) return false;
  auto next = part.begin();
  into.array->model(into.slice).for_each_byte([&](std::uint8_t& byte) {
    byte = static_cast<std::uint8_t>((replaces ? 0 : byte) + *next++);
  });
  return true;
}

auto by_a_child(const auto& work_for) {
  return [work_for](flow& children, const view_list& views) { children.task("child").run([=] { work_for(views)(); }); };
}

auto by_another_thread(const auto& work_for) {
  return [work_for](completion done, const view_list& views) {
    std::thread{[work = work_for(views), done = std::move(done)]() mutable {
      work();
      done.complete();
    }}.detach();
  };
}

}  // namespace

cell_work modelled_task::work_without_memory() const {
  cell_work work{seed, 0, {}};
  for (const argument& each : arguments) {
    const bool updates = each.mode == access_mode::update;
    const bool reads = updates || each.mode == access_mode::read;
    const bool writes = updates || each.mode == access_mode::write;
    work.parts[work.count++] = {{}, reads, writes, !reads && !writes};
  }
  if (has_scratch) {
    std::rotate(work.parts, work.parts + cell_work::most_parts - 2, work.parts + cell_work::most_parts);
    work.parts[0].writes = work.parts[1].reads = true;
    work.count += 2;
  }
  return work;
}

void modelled_task::submit(flow& to) const {
  std::vector<any_access> accesses;
  std::vector<cells (*)(const view_list&, std::size_t)> finders;
  for (const auto& [array, slice, mode] : arguments) {
    accesses.push_back(array->access(slice, mode));
    finders.push_back(array->finder(slice.form));
  }
  if (has_scratch) accesses.emplace_back(task_scratch<std::uint8_t>({scratch_bytes}));

  const auto bound = [self = *this, finders](const view_list& views) {
    if (self.throws) throw planned_failure{self.seed};
    if (self.guard != nullptr) self.guard->actual = guarded_step(self.guard->actual, self.seed, self.guard_commutes);
    cell_work work = self.work_without_memory();
    cell_work::part* next = work.parts;
    for (int i = 0; self.has_scratch && i < 2; ++i) next++->where = cells::of(views.get<std::uint8_t>(finders.size()));
    for (std::size_t i = 0; i < finders.size(); ++i) next++->where = finders[i](views, i);
    return work;
  };
  const auto host_body = [bound](const view_list& views) { bound(views)(); };
  const auto queue_body = [bound](queue& on, const view_list& views) { enqueue_work(on, bound(views)); };

  auto task = guard == nullptr
                  ? to.task("random", accesses)
                  : to.task("random", accesses, guard_commutes ? commutes(guard->handle) : updates(guard->handle));
  task.priority(priority);
  if (rank) task.on_rank(*rank);
  if (group) task.in(*group);
  if (places.empty() && done_by == doer::child) return task.run_nested(by_a_child(bound));
  if (places.empty() && done_by == doer::other_thread) return task.run_detached(by_another_thread(bound));
  if (places.empty()) return task.run(host_body);
  task.on(places);
  places.size() > 1 ? task.run(host_body, queue_body) : task.run(queue_body);
}

modelled_task::outcome modelled_task::carry_out() const {
  const bool skipped = std::ranges::any_of(
      arguments, [](const argument& each) { return needs_old_contents(each) && each.array->is_poisoned(each.slice); });
  const bool fails = skipped || throws;

  cell_work work = work_without_memory();
  cell_work::part* next = work.parts;
  std::vector<std::uint8_t> scratch(scratch_bytes);
  for (int i = 0; has_scratch && i < 2; ++i) next++->where = cells::of(as_view(scratch));
  std::list<std::vector<std::uint8_t>> parts;
  for (const argument& each : arguments) {
    const cells slice = each.array->model(each.slice);
    next++->where = is_reduction(each) ? cells::of(as_view(parts.emplace_back(bytes_of(slice).size()))) : slice;
  }
  if (!fails) work();
  if (!fails && guard != nullptr) guard->expected = guarded_step(guard->expected, seed, guard_commutes);

  for (const argument& each : arguments)
    if (each.mode != access_mode::read && !is_reduction(each)) each.array->set_poisoned(each.slice, fails);
  bool any_skipped = skipped;
  for (auto part = parts.begin(); const argument& each : arguments) {
    if (!is_reduction(each)) continue;
    const bool folded = fold(each, *part++);
    each.array->set_poisoned(each.slice, fails || !folded);
    any_skipped = any_skipped || !folded;
  }
  if (throws && !skipped) return outcome::threw;
  return any_skipped ? outcome::was_skipped : outcome::ran;
}

}  // namespace ferry::test
