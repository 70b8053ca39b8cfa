#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "flow/graph/failure_log.hpp"
#include "flow/graph/operation.hpp"
#include "flow/graph/progress.hpp"
#include "flow/trace/graph_trace.hpp"

namespace ferry::detail {

/// A bounded window of operations in which every edge points backwards in program order. The planner adds operations
/// one at a time through `draft`; executors report their milestones.
class graph {
 public:
  /// The default number of nodes to start with is small enough to stay in the cache.
  /// `outer` is the graph of the task whose children these are.
  explicit graph(std::size_t window, std::size_t first_slab = 256, const graph* outer = nullptr)
      : window_(window), first_slab_(first_slab), outer_(outer) {}

  /// Before the first operation.
  void trace_into(trace_file& file) { trace_ = std::make_unique<graph_trace>(file); }

  // For any thread.

  [[nodiscard]] std::size_t window() const { return window_; }
  [[nodiscard]] std::uint64_t submitted() const { return submitted_.load(std::memory_order_relaxed); }
  [[nodiscard]] std::uint64_t finished() const { return progress_.finished(); }
  [[nodiscard]] progress& waits() { return progress_; }
  [[nodiscard]] failure_log& failures() { return failures_; }
  /// Null unless it is traced.
  [[nodiscard]] graph_trace* trace() const { return trace_.get(); }

  /// Executors claim their threads, on which the program's calls to the flow could only wait for themselves.
  void claim_this_thread() const;
  /// A graph also owns a thread while that ends a detached task of it, or of its tasks' children.
  [[nodiscard]] bool owns_this_thread() const;

  /// Unlike is_pending, it is safe while the planner reuses the node.
  [[nodiscard]] static bool has_finished(const operation_ref& ref) {
    return ref.node->finished.reached() ||
           std::atomic_ref{ref.node->sequence}.load(std::memory_order_acquire) != ref.sequence;
  }
  /// False if `patience` ran out first.
  bool wait_for_marker(const operation_ref& marker, duration patience = for_ever);
  /// Whether any task has left its body and waits for the program to end it.
  [[nodiscard]] bool has_detached_tasks() const { return detached_.load() != 0; }

  /// The number of threads that wait for their turn to plan.
  [[nodiscard]] std::atomic<int>& other_callers() { return other_callers_; }

  /// A thread that the flow does not join makes these calls around its use of the graph.
  void enter() { visitors_.fetch_add(1, std::memory_order_relaxed); }
  void leave() { visitors_.fetch_sub(1, std::memory_order_release); }
  /// Makes both, around a scope.
  class visit {
   public:
    explicit visit(graph& of) : of_(of) { of_.enter(); }
    visit(const visit&) = delete;
    visit& operator=(const visit&) = delete;
    ~visit() { of_.leave(); }

   private:
    graph& of_;
  };

  // For executors. An operation on a device reports both, and a host task only the second.

  void mark_issued(operation& issued, lane_position at);
  /// The operation finishes now, or with the last of its predecessors.
  void mark_complete(operation& complete);

  // A detached task reports the first of these from its body, and finishes with the later of the other two.

  void mark_detached(operation& task);
  void mark_returned(operation& task, bool awaits_program);
  void mark_ended_outside(operation& task, std::exception_ptr thrown);

  // For the planner.

  [[nodiscard]] static bool is_pending(const operation_ref& ref) {
    return ref.node != nullptr && ref.node->sequence == ref.sequence && !ref.node->finished.reached();
  }
  /// The poison of an operation that is not pending, or null.
  [[nodiscard]] shared_failure poison_of(const operation_ref& ref) const;
  [[nodiscard]] bool ended_well(const operation_ref& ref) const { return !is_pending(ref) && !poison_of(ref); }
  /// Forgets the poison of reused nodes, except for these operations.
  void keep_poison_of(std::span<const operation_ref> writers);

  /// A marker that finishes after all of `earlier`, and then destroys `held`.
  operation_ref join(std::span<const operation_ref> earlier, std::unique_ptr<task_body> held = {});
  /// For a wait in the middle of planning, which keeps all other calls out. False if, for longer than `patience`,
  /// nothing could run until the program ended a detached task. Without patience, it also gives way to other callers.
  [[nodiscard]] bool try_to_wait_for(const operation_ref& marker, duration patience = {});
  void wait_for_all() { progress_.wait_for_count(submitted()); }
  /// After that, and before the graph or its executors go.
  void wait_for_visitors() const;
  [[nodiscard]] std::vector<operation_ref> pending_through(std::uint64_t last) const;
  [[nodiscard]] std::vector<operation_ref> pending_messages() const;
  /// Whether nothing can run before a message has passed.
  [[nodiscard]] bool waits_for_other_ranks() const;

  /// A quick check, whose false means only that count_for_room has to be asked.
  [[nodiscard]] bool has_room() const { return submitted() < room_until_ && heavy_edges_ <= limit_ * edges_per_slot; }
  /// How many operations must have finished before it is worth asking again, or 0 if there is room now.
  std::uint64_t count_for_room();
  /// Doubles the window, until it has emptied, if it has long been full and only detached tasks can change that.
  void widen_if_stalled(duration blocked_for);
  /// No more operations than this can be unfinished, before the next draft.
  [[nodiscard]] std::size_t capacity() const { return nodes_.size(); }

  /// Whether planning was given up half done, so that the plan no longer matches the graph.
  [[nodiscard]] bool damaged() const { return damaged_; }
  void mark_damaged() { damaged_ = true; }

 private:
  friend class draft;

  struct dependency {
    operation* on;
    bool carries_data;
  };

  struct heavy_operation {
    operation_ref ref;
    std::size_t edges;
  };

  /// The window bounds edges too: n tasks that each follow n others would otherwise take memory as n squared.
  static constexpr std::size_t edges_per_slot = 16;

  operation& free_node();
  [[gnu::noinline]] void wait_for_room();
  [[gnu::noinline]] void add_nodes_if_scarce();
  [[gnu::noinline]] void clear_poison(operation& reused);
  [[nodiscard]] bool is_stalled() const;
  void finish_detached(operation& task);
  [[gnu::noinline]] void finish(operation& first);

  // The planner's.
  const std::size_t window_;
  const std::size_t first_slab_;
  const graph* const outer_;
  std::size_t limit_ = window_;     ///< the window, as far as it has grown
  std::uint64_t room_until_ = 0;    ///< this many operations are known to fit
  std::uint64_t waived_until_ = 0;  ///< drafts do not block before this many
  std::vector<std::unique_ptr<operation[]>> slabs_;
  std::vector<operation*> nodes_;  ///< reused in rotation
  std::size_t hand_ = 0;
  std::vector<dependency> dependencies_;  ///< of the one draft
  std::deque<heavy_operation> heavy_;     ///< those with many edges that may be pending, oldest first
  std::size_t heavy_edges_ = 0;
  std::unordered_map<std::uint64_t, shared_failure> poison_of_reused_;
  std::atomic<std::uint64_t> submitted_ = 0;
  bool damaged_ = false;

  alignas(cache_line) std::unique_ptr<graph_trace> trace_;  ///< all threads read it, so its line never changes
  progress progress_;
  std::atomic<std::size_t> detached_ = 0;
  std::atomic<int> visitors_ = 0;
  std::atomic<int> other_callers_ = 0;
  failure_log failures_;
};

}  // namespace ferry::detail
