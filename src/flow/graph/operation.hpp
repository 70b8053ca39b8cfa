// The nodes and edges of a flow's graph.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <string>
#include <utility>

#include <ferry/flow/task_body.hpp>

#include "core/small_vector.hpp"
#include "core/time_span.hpp"

namespace ferry::detail {

class lane;
class task_cost;
class trace_lane;
struct failure;
struct operation;

inline constexpr std::size_t cache_line = 64;

enum class operation_kind : std::uint8_t {
  host_task,
  device_task,
  device_copy,  ///< within a device, or from a peer
  upload,
  download,
  marker,  ///< does nothing, and finishes on the thread that makes it ready
};

/// Names an operation for ever, although its node is reused.
struct operation_ref {
  operation* node = nullptr;
  std::uint64_t sequence = 0;

  friend bool operator==(const operation_ref&, const operation_ref&) = default;
};

/// The end of an operation's work in a device's queue. Without a lane, that work is over.
struct lane_position {
  lane* on = nullptr;
  std::uint64_t ticket = 0;
};

/// Stored in the operation that it leads to, and linked into a list of the one that it comes from.
struct edge {
  operation* to;
  edge* next;
  std::uint32_t wait_slot;  ///< for an edge from `issued`: the entry of to->waits to fill
  bool holds_start;         ///< otherwise it holds only the finish
  bool carries_data;        ///< and so poison
};

/// Turns round a list of edges or operations that was built newest first.
template <class Linked>
Linked* reversed(Linked* list) {
  if (list == nullptr || list->next == nullptr) return list;
  Linked* result = nullptr;
  while (list != nullptr) result = std::exchange(list, std::exchange(list->next, result));
  return result;
}

/// The edges that wait for one milestone of an operation. One thread adds while another may close.
class milestone {
 public:
  [[nodiscard]] bool reached() const { return first_.load(std::memory_order_acquire) == closed(); }

  /// False if the milestone has been reached.
  bool add(edge& waiting) {
    waiting.next = first_.load(std::memory_order_acquire);
    return waiting.next != closed() &&
           first_.compare_exchange_strong(waiting.next, &waiting, std::memory_order_release, std::memory_order_acquire);
  }

  /// Returns the edges, newest first.
  edge* reach() { return first_.exchange(closed(), std::memory_order_acq_rel); }
  void reset() { first_.store(nullptr, std::memory_order_release); }

  /// For an operation that cannot run yet.
  [[nodiscard]] const edge* waiting() const { return first_.load(std::memory_order_acquire); }

 private:
  static edge* closed() { return &closed_; }

  static inline edge closed_{};
  std::atomic<edge*> first_ = closed();
};

/// Runs operations that are ready, and tells the graph of their milestones.
class executor {
 public:
  virtual ~executor() = default;

  /// The planner calls this before it makes an operation for the executor. It is the only call that may throw.
  virtual void prepare() = 0;
  /// From any thread.
  virtual void accept(operation& ready) noexcept = 0;
  /// The same, from the planner alone.
  virtual void accept_new(operation& ready) noexcept { accept(ready); }
  /// Its operations then pass poison on as copies do, and are never skipped.
  [[nodiscard]] virtual bool carries_messages() const { return false; }
};

/// The members are grouped by who uses them, so that a host task moves few cache lines between cores.
struct alignas(cache_line) operation {
  [[nodiscard]] bool is_task() const {
    return kind == operation_kind::host_task || kind == operation_kind::device_task;
  }
  [[nodiscard]] bool runs_on_device() const {
    return kind != operation_kind::host_task && kind != operation_kind::marker;
  }
  /// Whether it may be issued behind unfinished device work. Copies with the host may not: poison must never reach
  /// adopted memory, and a copy that waits in its queue would hold up all the others.
  [[nodiscard]] bool follows_by_event() const {
    return kind == operation_kind::device_task || kind == operation_kind::device_copy;
  }

  [[nodiscard]] bool is_message() const { return runner != nullptr && runner->carries_messages(); }
  [[nodiscard]] bool is_cancelled() const { return cancellation != nullptr && cancellation->load(); }

  void destroy_body() noexcept {
    task_body* old = std::exchange(body, nullptr);
    if (static_cast<void*>(old) == body_storage) {
      old->~task_body();
    } else {
      delete old;
    }
  }

  // Shared by the planner, the predecessors' threads and the executor.
  milestone finished;  ///< once it is reached, only the planner touches the node
  std::atomic<std::uint32_t> until_start = 0;
  std::atomic<std::uint32_t> until_finish = 0;
  std::atomic<bool> poisoned = false;
  std::atomic<bool> under_way = false;  ///< whether it has become ready, and will finish whatever the program does
  operation_kind kind = operation_kind::marker;
  int priority = 0;
  executor* runner = nullptr;
  task_body* body = nullptr;
  task_cost* cost = nullptr;  ///< null if nobody wants its time
  operation* next = nullptr;  ///< for the list of whoever holds it

  alignas(cache_line) std::byte body_storage[task_body::inline_size];
  small_vector<edge, 4> edges;

  // Written by the planner alone.
  alignas(cache_line) std::uint64_t sequence = 0;  ///< counts from 1 in program order; see graph::has_finished
  std::uint64_t last_dependent = 0;                ///< with the next member, keeps an edge from being added twice
  std::size_t dependency_slot = 0;
  double expected_end = 0;
  std::string label;  ///< of the task, or of the data that is copied

  // Only for devices and failures.
  milestone issued;
  bool ends_loan = false;  ///< then its body only orders, and runs even if it is poisoned
  /// If set, the operation goes there instead of finishing, and finishes when that reports it complete.
  executor* ender = nullptr;
  lane_position position;
  small_vector<lane_position, 3> waits;
  std::exception_ptr late_failure;  ///< found after it was issued; it counts unless poison arrives first
  std::shared_ptr<failure> poison;  ///< guarded by the failure log
  const std::atomic<bool>* cancellation = nullptr;  ///< of its group

  // Only for traces. The executor writes them.
  trace_lane* ran_on = nullptr;
  time_span ran;
};

/// Orders a heap: the highest priority first, and then program order.
struct starts_later {
  bool operator()(const operation* a, const operation* b) const {
    return a->priority != b->priority ? a->priority < b->priority : a->sequence > b->sequence;
  }
};

}  // namespace ferry::detail
