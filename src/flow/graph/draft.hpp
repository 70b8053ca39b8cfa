#pragma once

#include <string_view>

#include "flow/graph/graph.hpp"

namespace ferry::detail {

/// An operation that the planner is adding. A graph has one draft at a time.
class draft {
 public:
  /// Blocks while the window is full. A marker needs no executor.
  draft(graph& into, operation_kind kind, executor* runner, std::string_view label);
  draft(const draft&) = delete;
  draft& operator=(const draft&) = delete;
  ~draft() {
    if (!launched_) abandon();
  }

  [[nodiscard]] operation& node() const { return node_; }
  [[nodiscard]] const graph& owner() const { return graph_; }

  /// Call before changing the planner's maps. From here on, a draft that is not launched damages the graph.
  void commit() { committed_ = true; }
  /// The same, and names the operation for those maps.
  [[nodiscard]] operation_ref publish() {
    commit();
    return {&node_, node_.sequence};
  }

  /// Orders this operation after another.
  void follow(const operation_ref& earlier) { depend(earlier, false); }
  /// The same for one whose output it reads, and whose poison it takes.
  void read_from(const operation_ref& writer) { depend(writer, true); }

  /// Keeps it from being issued behind device work that has not finished.
  void start_after_finish() { follows_by_event_ = false; }

  operation_ref launch();

 private:
  void depend(const operation_ref& earlier, bool carries_data) {
    operation* other = earlier.node;
    if (other == nullptr) return;
    if (graph_.trace_) graph_.trace_->follow(earlier);
    if (other->sequence != earlier.sequence) {
      if (carries_data && !graph_.poison_of_reused_.empty()) take_poison(earlier);
    } else if (other->last_dependent == node_.sequence) {
      if (other != &node_) graph_.dependencies_[other->dependency_slot].carries_data |= carries_data;
    } else if (!other->finished.reached()) {
      other->dependency_slot = graph_.dependencies_.size();
      graph_.dependencies_.push_back({other, carries_data});
      other->last_dependent = node_.sequence;
    } else if (carries_data) {
      take_poison_of(*other);
    }
  }

  void take_poison_of(operation& writer) {
    if (writer.poisoned.load(std::memory_order_acquire)) take_poison({&writer, writer.sequence});
  }
  [[gnu::noinline]] void take_poison(const operation_ref& writer);
  bool link(milestone& to_await, const graph::dependency& earlier, bool holds_start, std::uint32_t wait_slot);
  [[gnu::noinline]] void abandon() noexcept;

  graph& graph_;
  operation& node_;
  bool follows_by_event_ = true;
  bool committed_ = false;
  bool launched_ = false;
};

}  // namespace ferry::detail
