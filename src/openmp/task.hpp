#pragma once

#include <forward_list>
#include <optional>

#include "openmp/children.hpp"
#include "openmp/team.hpp"

namespace ferry::openmp {

/// A task as the compiler hands it over.
struct task_code {
  void (*function)(void* arguments);
  void* arguments;
  void (*copy)(void* to, void* from);  ///< null if copying the bytes will do
  std::size_t size, alignment;
  const iterations* range = nullptr;  ///< for a part of a taskloop: what its arguments start with
};

struct task_clauses {
  bool may_be_deferred = true;
  bool is_final = false;
  int priority = 0;
  std::span<const dependence> after = {};
};

/// An implicit or explicit task, while it runs. It ends only after its children, which OpenMP allows, since they might
/// all have been run at once.
class task {
 public:
  /// The calling thread's innermost one.
  static task& current();

  task(member& on, const controls& inherited, bool final, bool is_explicit);
  task(const task&) = delete;
  task& operator=(const task&) = delete;
  ~task();

  /// Runs a parallel region. `first`, if any, is a loop that all members start in.
  void fork(void (*function)(void*), void* arguments, unsigned wanted_threads, const loop_plan* first = nullptr);
  void barrier();

  void spawn(const task_code& code, const task_clauses& clauses);
  void wait_for_children();
  void wait_for(std::span<const dependence> before);
  void begin_group() { groups_.emplace_front(); }
  void end_group();

  member& seat;
  controls settings;
  const bool is_final;

 private:
  [[nodiscard]] bool defers(const task_clauses& clauses) const;

  const bool is_explicit_;
  task* const outer_;
  std::forward_list<children::tally> groups_;  ///< the innermost first
  std::optional<children> children_;
};

}  // namespace ferry::openmp
