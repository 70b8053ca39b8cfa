// The threads of one parallel region, and the work that they share out.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>

#include "openmp/controls.hpp"

namespace ferry::openmp {

class crew;
class member;

/// Iterations that are counted from 0.
struct iterations {
  std::uint64_t begin, end;
};

/// A loop's own numbers, in arithmetic that wraps around, so that it serves both signed and unsigned ones.
struct loop_bounds {
  template <class Number>
  static loop_bounds of(bool counts_up, Number first, Number end, Number step) {
    const auto wide = [](Number each) { return static_cast<std::uint64_t>(each); };
    const std::uint64_t distance = counts_up ? wide(end) - wide(first) : wide(first) - wide(end);
    const bool is_empty = counts_up ? first >= end : first <= end;
    return {wide(first), wide(end), wide(step),
            is_empty ? 0 : (distance - 1) / (counts_up ? wide(step) : 0 - wide(step)) + 1};
  }

  /// The value of the loop's variable at an iteration, or after the last.
  [[nodiscard]] std::uint64_t at(std::uint64_t iteration) const {
    return iteration == count ? end : first + iteration * step;
  }

  std::uint64_t first, end, step, count;
};

struct loop_plan {
  loop_bounds bounds;
  schedule kind = schedule::fixed;
  std::uint64_t chunk;
};

class team {
 public:
  /// Without a crew it has one thread, and runs each task at once.
  team(crew* threads, int count, const member* encountered_by);

  crew* const workers;
  const int size;
  const member* const parent;  ///< null for a thread's initial team
  const int level, active_level;

 private:
  friend class member;

  struct shared_loop {
    alignas(64) std::atomic<std::uint64_t> taken = 0;
    int members_left;
  };

  alignas(64) std::atomic<int> arrived_ = 0;
  std::atomic<unsigned> barriers_passed_ = 0;
  alignas(64) std::atomic<std::uint64_t> singles_taken_ = 0;
  void* broadcast_ = nullptr;

  // With nowait, members may be in different loops. These are the loops that some have entered and not all have left.
  std::mutex mutex_;
  std::optional<std::deque<shared_loop>> loops_;  ///< made when needed, since even an empty one allocates
  std::uint64_t loops_ended_ = 0;
};

/// One thread's part in a team. That thread alone uses it.
class member {
 public:
  member(team& in, int position) : of(in), number(position) {}

  /// The caller has waited for its own tasks, and runs those of the others meanwhile.
  void barrier();
  /// True for one member.
  bool takes_single();
  /// For copyprivate. The member that took the single gives what the others take, across a barrier.
  void*& broadcast() { return of.broadcast_; }

  void enter_loop(const loop_plan& plan);
  std::optional<iterations> next_chunk();
  void leave_loop();
  [[nodiscard]] const loop_bounds& bounds() const { return plan_.bounds; }

  team& of;
  const int number;

 private:
  std::optional<iterations> next_fixed_chunk();

  std::uint64_t singles_seen_ = 0, loops_seen_ = 0;
  loop_plan plan_{};
  team::shared_loop* loop_ = nullptr;
  std::uint64_t chunks_taken_ = 0;
};

}  // namespace ferry::openmp
