#pragma once

#include <memory>
#include <string>
#include <utility>

#include <ferry/core/error.hpp>

namespace ferry {
namespace detail {

class group_state;

}  // namespace detail

/// Stops a task whose group has been cancelled. What the task writes is spoiled, but that is not a failure.
class task_cancelled : public error {
 public:
  using error::error;
};

/// A shared handle to some tasks of one flow. flow::group makes one, and a task joins it with `in`.
class task_group {
 public:
  explicit task_group(std::shared_ptr<detail::group_state> state) : state_(std::move(state)) {}
  // A move copies, so that no handle is ever empty.
  task_group(const task_group&) = default;
  task_group& operator=(const task_group&) = default;

  /// Returns when none of its tasks is unfinished, and leaves data where it is. Rethrows the earliest failure that has
  /// spoiled one of them since the last call. Other threads may use the flow meanwhile.
  void wait() const;

  // For any thread, and for the bodies of tasks.

  /// Its tasks that have not started never will, nor will any that join it later. Does not wait.
  void cancel() const noexcept;
  [[nodiscard]] bool cancelled() const noexcept;
  /// Throws task_cancelled, which is how a running task gives up.
  void throw_if_cancelled() const;
  [[nodiscard]] const std::string& label() const;

  [[nodiscard]] const std::shared_ptr<detail::group_state>& state() const { return state_; }

 private:
  std::shared_ptr<detail::group_state> state_;
};

}  // namespace ferry
