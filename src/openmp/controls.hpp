// What OpenMP calls internal control variables, and the environment that they start from.
#pragma once

#include <cstddef>
#include <vector>

namespace ferry::openmp {

/// The numbers are those of omp_sched_t.
enum class schedule : int { fixed = 1, dynamic, guided, automatic };

/// Each task has its own, and starts with those of its creator.
struct controls {
  int threads;
  int chunk;
  schedule kind;
  short most_active_levels;
  bool may_adjust_threads;
  bool says_monotonic = false;  ///< every schedule here is, but the program may ask what it has set
};

struct environment {
  /// Reads it once. A value that makes no sense gets a warning and is ignored, as by GCC.
  static const environment& get();

  controls initial;
  int thread_limit;
  int highest_priority;
  std::size_t stack_size;  ///< 0 for the system's default
  bool checks;             ///< FERRY_CHECK
  std::vector<int> threads_by_level = {};
};

}  // namespace ferry::openmp
