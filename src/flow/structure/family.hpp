#pragma once

#include <atomic>
#include <vector>

#include "flow/run/running_task.hpp"
#include "flow/structure/nursery.hpp"

namespace ferry::detail {

/// Runs the children of one task, on that task's workers. The parent runs them while it waits, and their descendants.
/// It runs nothing else, since anything else might be waiting for it and would then bury it on the stack.
class family final : public executor, private pastime {
 public:
  /// On the parent's thread, as is the destructor.
  family(graph& children, const running_task& parent);
  family(const family&) = delete;
  family& operator=(const family&) = delete;
  ~family() override;

  void prepare() override;
  void accept(operation& ready) noexcept override;

  [[nodiscard]] graph& children() const { return graph_; }
  [[nodiscard]] std::size_t generation() const { return generation_; }
  /// Also true of itself.
  [[nodiscard]] bool descends_from(const family& ancestor) const;

  // With its shelf locked.

  [[nodiscard]] bool has_ready() const { return !ready_.empty(); }
  /// The caller has entered the graph, and must leave it after the task.
  [[nodiscard]] ready_task take_ready();

 private:
  bool do_some() override;
  bool begin_sleep() override;
  void end_sleep() override;

  graph& graph_;
  nursery& nursery_;
  const std::size_t worker_;
  nursery::shelf& shelf_;
  const family* const above_;  ///< the one that the parent belongs to
  const std::size_t generation_;
  std::vector<operation*> ready_;  ///< a heap
  std::size_t reserved_ = 0;
  std::atomic<bool> asleep_ = false;
};

}  // namespace ferry::detail
