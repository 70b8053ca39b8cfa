// What GCC calls for tasks.
#include <algorithm>

#include "core/small_vector.hpp"
#include "openmp/refusal.hpp"
#include "openmp/task.hpp"

namespace ferry::openmp {
namespace {

using detail::access_mode;

/// The bits of an entry's flags.
enum flag : std::uint16_t {
  final_task = 1U << 1U,
  has_dependences = 1U << 3U,
  counts_up = 1U << 8U,
  has_grain_size = 1U << 9U,
  if_clause_holds = 1U << 10U,
  no_group = 1U << 11U,
  has_reduction = 1U << 12U,
  is_detached = 1U << 13U,
  is_strict = 1U << 14U,
};

/// GCC's list starts with counts, in a short form or after a 0 in a long one. The addresses that are written follow,
/// then the mutually exclusive ones, those that are read, and depend objects.
class dependence_list {
 public:
  explicit dependence_list(void* const* list) {
    if (list == nullptr) return;
    const auto number = [&](std::size_t at) { return reinterpret_cast<std::uintptr_t>(list[at]); };
    const bool is_long = number(0) == 0;
    const std::size_t count = number(is_long ? 1 : 0);
    if (count == 0) return;
    const std::size_t written = number(is_long ? 2 : 1), exclusive = written + (is_long ? number(3) : 0);
    const std::size_t plain = is_long ? exclusive + number(4) : count;
    void* const* const items = list + (is_long ? 5 : 2);
    for (std::size_t i = 0; i < plain; ++i)
      all_.push_back({items[i], i < written     ? access_mode::update
                                : i < exclusive ? access_mode::commute
                                                : access_mode::read});
    for (std::size_t i = plain; i < count; ++i) {
      const auto* const object = static_cast<void* const*>(items[i]);
      const auto kind = reinterpret_cast<std::uintptr_t>(object[1]);
      all_.push_back({object[0], kind == 1   ? access_mode::read
                                 : kind == 4 ? access_mode::commute
                                             : access_mode::update});
    }
  }

  [[nodiscard]] std::span<const dependence> get() const { return {all_.begin(), all_.end()}; }

 private:
  detail::small_vector<dependence, 8> all_;
};

task_code code_of(void (*function)(void*), void* arguments, void (*copy)(void*, void*), long size, long alignment) {
  return {function, arguments, copy, static_cast<std::size_t>(size), static_cast<std::size_t>(alignment)};
}

/// `wanted` is a grain size or a number of tasks, as the flags say, or 0.
void spawn_loop(task_code code, unsigned flags, std::uint64_t wanted, int priority, const loop_bounds& loop) {
  if ((flags & has_reduction) != 0) refuse("taskloop with reduction");
  if (loop.count == 0) return;
  task& creator = task::current();
  const bool by_grain = (flags & has_grain_size) != 0, is_exact = by_grain && (flags & is_strict) != 0;
  std::uint64_t tasks = wanted != 0 ? wanted : static_cast<std::uint64_t>(creator.seat.of.size);
  if (by_grain) tasks = is_exact ? (loop.count - 1) / tasks + 1 : loop.count / tasks;
  tasks = std::clamp<std::uint64_t>(tasks, 1, loop.count);
  const auto start_of = [&](std::uint64_t each) {
    const std::uint64_t first =
        is_exact ? each * wanted : each * (loop.count / tasks) + std::min(each, loop.count % tasks);
    return loop.first + std::min(first, loop.count) * loop.step;
  };

  if ((flags & no_group) == 0) creator.begin_group();
  for (std::uint64_t i = 0; i < tasks; ++i) {
    const iterations own{start_of(i), start_of(i + 1)};
    code.range = &own;
    creator.spawn(code, {(flags & if_clause_holds) != 0, (flags & final_task) != 0, priority});
  }
  if ((flags & no_group) == 0) creator.end_group();
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, misc-use-internal-linkage)
extern "C" {

void GOMP_task(void (*function)(void*), void* arguments, void (*copy)(void*, void*), long size, long alignment,
               bool may_be_deferred, unsigned flags, void** dependences, int priority, void* /*event*/) {
  if ((flags & is_detached) != 0) refuse("task with detach");
  const dependence_list after{(flags & has_dependences) != 0 ? dependences : nullptr};
  task::current().spawn(code_of(function, arguments, copy, size, alignment),
                        {may_be_deferred, (flags & final_task) != 0, priority, after.get()});
}

void GOMP_taskloop(void (*function)(void*), void* arguments, void (*copy)(void*, void*), long size, long alignment,
                   unsigned flags, unsigned long wanted, int priority, long from, long to, long step) {
  spawn_loop(code_of(function, arguments, copy, size, alignment), flags, wanted, priority,
             loop_bounds::of(step > 0, from, to, step));
}

void GOMP_taskloop_ull(void (*function)(void*), void* arguments, void (*copy)(void*, void*), long size, long alignment,
                       unsigned flags, unsigned long wanted, int priority, unsigned long long from,
                       unsigned long long to, unsigned long long step) {
  spawn_loop(code_of(function, arguments, copy, size, alignment), flags, wanted, priority,
             loop_bounds::of((flags & counts_up) != 0, from, to, step));
}

void GOMP_taskwait() { task::current().wait_for_children(); }
void GOMP_taskwait_depend(void** dependences) { task::current().wait_for(dependence_list{dependences}.get()); }
void GOMP_taskyield() {}
void GOMP_taskgroup_start() { task::current().begin_group(); }
void GOMP_taskgroup_end() { task::current().end_group(); }
}
// NOLINTEND(readability-identifier-naming, misc-use-internal-linkage)

}  // namespace ferry::openmp
