// What GCC calls for parallel regions, the work that they share, and their synchronisation.
#include "openmp/locks.hpp"
#include "openmp/task.hpp"

namespace ferry::openmp {
namespace {

using outlined = void (*)(void*);
using wide = unsigned long long;

lock_word unnamed_critical, atomic_updates;

template <class Number>
loop_plan plan_of(std::optional<schedule> kind, bool counts_up, Number first, Number end, Number step,
                  Number chunk = 0) {
  const controls& settings = task::current().settings;
  return {loop_bounds::of(counts_up, first, end, step), kind.value_or(settings.kind),
          kind ? static_cast<std::uint64_t>(chunk) : static_cast<std::uint64_t>(settings.chunk)};
}

template <class Number>
bool next_of_loop(Number* first, Number* end) {
  member& own = task::current().seat;
  const std::optional<iterations> chunk = own.next_chunk();
  if (!chunk) return false;
  *first = static_cast<Number>(own.bounds().at(chunk->begin));
  *end = static_cast<Number>(own.bounds().at(chunk->end));
  return true;
}

template <class Number>
bool start_loop(const loop_plan& plan, Number* first, Number* end) {
  task::current().seat.enter_loop(plan);
  return next_of_loop(first, end);
}

void fork_into(const loop_plan& plan, outlined function, void* arguments, unsigned threads) {
  task::current().fork(function, arguments, threads, &plan);
}

/// Sections count from 1, since 0 means that none is left.
loop_plan plan_of_sections(unsigned count) { return plan_of<long>(schedule::dynamic, true, 1, long{count} + 1, 1, 1); }

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, misc-use-internal-linkage)
extern "C" {

void GOMP_parallel(outlined function, void* arguments, unsigned threads, unsigned /*binding*/) {
  task::current().fork(function, arguments, threads);
}

void GOMP_barrier() { task::current().barrier(); }

void GOMP_critical_start() { unnamed_critical.lock(); }
void GOMP_critical_end() { unnamed_critical.unlock(); }
void GOMP_critical_name_start(lock_word* name) { name->lock(); }
void GOMP_critical_name_end(lock_word* name) { name->unlock(); }
void GOMP_atomic_start() { atomic_updates.lock(); }
void GOMP_atomic_end() { atomic_updates.unlock(); }

bool GOMP_single_start() { return task::current().seat.takes_single(); }

void* GOMP_single_copy_start() {
  if (GOMP_single_start()) return nullptr;
  GOMP_barrier();
  return task::current().seat.broadcast();
}

void GOMP_single_copy_end(void* values) {
  task::current().seat.broadcast() = values;
  GOMP_barrier();
}

// Each schedule has these entries, for signed and for unsigned loops. One from the settings has no chunk.
#define FERRY_NEXT_OF(name)                                                                 \
  bool GOMP_loop_##name##_next(long* first, long* end) { return next_of_loop(first, end); } \
  bool GOMP_loop_ull_##name##_next(wide* first, wide* end) { return next_of_loop(first, end); }

#define FERRY_LOOP_WITH_CHUNK(name, kind)                                                                             \
  FERRY_NEXT_OF(name)                                                                                                 \
  bool GOMP_loop_##name##_start(long from, long to, long step, long chunk, long* first, long* end) {                  \
    return start_loop(plan_of(schedule::kind, step > 0, from, to, step, chunk), first, end);                          \
  }                                                                                                                   \
  bool GOMP_loop_ull_##name##_start(bool up, wide from, wide to, wide step, wide chunk, wide* first, wide* end) {     \
    return start_loop(plan_of(schedule::kind, up, from, to, step, chunk), first, end);                                \
  }                                                                                                                   \
  void GOMP_parallel_loop_##name(outlined function, void* arguments, unsigned threads, long from, long to, long step, \
                                 long chunk, unsigned /*binding*/) {                                                  \
    fork_into(plan_of(schedule::kind, step > 0, from, to, step, chunk), function, arguments, threads);                \
  }

#define FERRY_LOOP_FROM_SETTINGS(name)                                                                                \
  FERRY_NEXT_OF(name)                                                                                                 \
  bool GOMP_loop_##name##_start(long from, long to, long step, long* first, long* end) {                              \
    return start_loop(plan_of({}, step > 0, from, to, step), first, end);                                             \
  }                                                                                                                   \
  bool GOMP_loop_ull_##name##_start(bool up, wide from, wide to, wide step, wide* first, wide* end) {                 \
    return start_loop(plan_of({}, up, from, to, step), first, end);                                                   \
  }                                                                                                                   \
  void GOMP_parallel_loop_##name(outlined function, void* arguments, unsigned threads, long from, long to, long step, \
                                 unsigned /*binding*/) {                                                              \
    fork_into(plan_of({}, step > 0, from, to, step), function, arguments, threads);                                   \
  }

FERRY_LOOP_WITH_CHUNK(static, fixed)
FERRY_LOOP_WITH_CHUNK(dynamic, dynamic)
FERRY_LOOP_WITH_CHUNK(nonmonotonic_dynamic, dynamic)
FERRY_LOOP_WITH_CHUNK(guided, guided)
FERRY_LOOP_WITH_CHUNK(nonmonotonic_guided, guided)
FERRY_LOOP_FROM_SETTINGS(runtime)
FERRY_LOOP_FROM_SETTINGS(nonmonotonic_runtime)
FERRY_LOOP_FROM_SETTINGS(maybe_nonmonotonic_runtime)

void GOMP_loop_end_nowait() { task::current().seat.leave_loop(); }

void GOMP_loop_end() {
  GOMP_loop_end_nowait();
  GOMP_barrier();
}

unsigned GOMP_sections_next() {
  unsigned section = 0, end = 0;
  next_of_loop(&section, &end);
  return section;
}

unsigned GOMP_sections_start(unsigned count) {
  task::current().seat.enter_loop(plan_of_sections(count));
  return GOMP_sections_next();
}

void GOMP_parallel_sections(outlined function, void* arguments, unsigned threads, unsigned count,
                            unsigned /*binding*/) {
  fork_into(plan_of_sections(count), function, arguments, threads);
}

void GOMP_sections_end() { GOMP_loop_end(); }
void GOMP_sections_end_nowait() { GOMP_loop_end_nowait(); }
}
// NOLINTEND(readability-identifier-naming, misc-use-internal-linkage)

}  // namespace ferry::openmp
