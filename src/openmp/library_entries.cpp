// The omp_* routines, for C and for gfortran. That passes arguments by address, and has twins for 64-bit integers.
#include <sched.h>

#include <algorithm>
#include <chrono>
#include <climits>
#include <new>

#include "openmp/locks.hpp"
#include "openmp/task.hpp"

namespace ferry::openmp {
namespace {

controls& own_settings() { return task::current().settings; }
const team& own_team() { return task::current().seat.of; }

/// The calling thread's ancestor at that level, or null.
const member* ancestor_at(int level) {
  const member* each = &task::current().seat;
  while (each != nullptr && each->of.level != level) each = each->of.parent;
  return each;
}

int usable_processors() {
  cpu_set_t mask;
  return ::sched_getaffinity(0, sizeof(mask), &mask) == 0 ? CPU_COUNT(&mask) : environment::get().initial.threads;
}

int narrowed(std::int64_t number) { return static_cast<int>(std::clamp<std::int64_t>(number, INT_MIN, INT_MAX)); }

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, misc-use-internal-linkage, bugprone-macro-parentheses)
#define FERRY_QUERY(type, name, ...)        \
  type omp_##name() { return __VA_ARGS__; } \
  type omp_##name##_() { return omp_##name(); }

#define FERRY_WITH_NUMBER(type, name)                                                        \
  type omp_##name(int number);                                                               \
  type omp_##name##_(const int* number) { return omp_##name(*number); }                      \
  type omp_##name##_8_(const std::int64_t* number) { return omp_##name(narrowed(*number)); } \
  type omp_##name(int number)

#define FERRY_WITH_LOCK(type, name)                                            \
  type omp_##name##_lock(lock_word* lock);                                     \
  type omp_##name##_lock_(lock_word* lock) { return omp_##name##_lock(lock); } \
  type omp_##name##_lock(lock_word* lock)

// Fortran's nested lock has room only for a pointer.
#define FERRY_WITH_NESTED_LOCK(type, name)                                                   \
  type omp_##name##_nest_lock(nested_lock* lock);                                            \
  type omp_##name##_nest_lock_(nested_lock** lock) { return omp_##name##_nest_lock(*lock); } \
  type omp_##name##_nest_lock(nested_lock* lock)

extern "C" {

FERRY_QUERY(int, get_thread_num, task::current().seat.number)
FERRY_QUERY(int, get_num_threads, own_team().size)
FERRY_QUERY(int, get_max_threads, own_settings().threads)
FERRY_QUERY(int, get_num_procs, usable_processors())
FERRY_QUERY(int, get_thread_limit, environment::get().thread_limit)
FERRY_QUERY(int, in_parallel, own_team().active_level > 0 ? 1 : 0)
FERRY_QUERY(int, in_final, task::current().is_final ? 1 : 0)
FERRY_QUERY(int, get_level, own_team().level)
FERRY_QUERY(int, get_active_level, own_team().active_level)
FERRY_QUERY(int, get_dynamic, own_settings().may_adjust_threads ? 1 : 0)
FERRY_QUERY(int, get_nested, own_settings().most_active_levels > 1 ? 1 : 0)
FERRY_QUERY(int, get_max_active_levels, own_settings().most_active_levels)
FERRY_QUERY(int, get_max_task_priority, environment::get().highest_priority)
FERRY_QUERY(int, get_cancellation, 0)
FERRY_QUERY(int, get_proc_bind, 0)
FERRY_QUERY(int, get_num_places, 0)
FERRY_QUERY(int, get_place_num, -1)
FERRY_QUERY(int, get_num_devices, 0)
FERRY_QUERY(int, is_initial_device, 1)
FERRY_QUERY(double, get_wtime,
            std::chrono::duration<double>{std::chrono::steady_clock::now().time_since_epoch()}.count())
FERRY_QUERY(double, get_wtick, std::chrono::duration<double>{std::chrono::steady_clock::duration{1}}.count())

FERRY_WITH_NUMBER(void, set_num_threads) { own_settings().threads = std::max(number, 1); }
FERRY_WITH_NUMBER(void, set_dynamic) { own_settings().may_adjust_threads = number != 0; }
FERRY_WITH_NUMBER(void, set_max_active_levels) {
  if (number >= 0) own_settings().most_active_levels = static_cast<short>(std::min<int>(number, SHRT_MAX));
}
FERRY_WITH_NUMBER(void, set_nested) { omp_set_max_active_levels(number != 0 ? INT_MAX : 1); }
FERRY_WITH_NUMBER(int, get_ancestor_thread_num) {
  return ancestor_at(number) != nullptr ? ancestor_at(number)->number : -1;
}
FERRY_WITH_NUMBER(int, get_team_size) { return ancestor_at(number) != nullptr ? ancestor_at(number)->of.size : -1; }

void omp_set_schedule(int kind, int chunk) {
  const auto wanted = static_cast<schedule>(kind & INT_MAX);
  if (wanted < schedule::fixed || wanted > schedule::automatic) return;
  own_settings().kind = wanted;
  own_settings().says_monotonic = kind < 0;
  if (wanted != schedule::automatic) own_settings().chunk = std::max(chunk, wanted == schedule::fixed ? 0 : 1);
}
void omp_set_schedule_(const int* kind, const int* chunk) { omp_set_schedule(*kind, *chunk); }
void omp_set_schedule_8_(const int* kind, const std::int64_t* chunk) { omp_set_schedule(*kind, narrowed(*chunk)); }

void omp_get_schedule(int* kind, int* chunk) {
  *kind = static_cast<int>(own_settings().kind) | (own_settings().says_monotonic ? INT_MIN : 0);
  *chunk = own_settings().chunk;
}
void omp_get_schedule_(int* kind, int* chunk) {
  *kind = static_cast<int>(own_settings().kind);  // as by GCC, without the bit for monotonic
  *chunk = own_settings().chunk;
}
void omp_get_schedule_8_(int* kind, std::int64_t* chunk) {
  int narrow = 0;
  omp_get_schedule_(kind, &narrow);
  *chunk = narrow;
}

FERRY_WITH_LOCK(void, init) { new (lock) lock_word; }
FERRY_WITH_LOCK(void, destroy) { lock->~lock_word(); }
FERRY_WITH_LOCK(void, set) { lock->lock(); }
FERRY_WITH_LOCK(void, unset) { lock->unlock(); }
FERRY_WITH_LOCK(int, test) { return lock->try_lock() ? 1 : 0; }

void omp_init_nest_lock(nested_lock* lock) { new (lock) nested_lock; }
void omp_init_nest_lock_(nested_lock** lock) { *lock = new nested_lock; }
void omp_destroy_nest_lock(nested_lock* lock) { lock->~nested_lock(); }
void omp_destroy_nest_lock_(nested_lock** lock) { delete std::exchange(*lock, nullptr); }
FERRY_WITH_NESTED_LOCK(void, set) { lock->take(&task::current(), true); }
FERRY_WITH_NESTED_LOCK(void, unset) { lock->release(); }
FERRY_WITH_NESTED_LOCK(int, test) { return lock->take(&task::current(), false); }
}
// NOLINTEND(readability-identifier-naming, misc-use-internal-linkage, bugprone-macro-parentheses)

}  // namespace ferry::openmp
