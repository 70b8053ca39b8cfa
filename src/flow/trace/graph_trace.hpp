#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "device/profiler.hpp"
#include "flow/graph/operation.hpp"
#include "flow/trace/trace_lane.hpp"

namespace ferry::detail {

class failure_log;

/// Tells a trace what one graph does. Edges and slices are recorded apart, so a marker is only a number that has edges.
class graph_trace {
 public:
  explicit graph_trace(trace_file& into);

  [[nodiscard]] trace_file& file() const { return edges_->file(); }

  // For the planner.

  /// The present draft comes after `earlier`, which may have finished long ago.
  [[gnu::noinline]] void follow(const operation_ref& earlier) {
    const auto latest = std::span{earlier_}.last(std::min(earlier_.size(), few_edges));
    for (const std::uint64_t each : latest)
      if (each == earlier.sequence) return;
    earlier_.push_back(earlier.sequence);
  }
  [[gnu::noinline]] void launch(const operation& drafted);
  void abandon() { earlier_.clear(); }

  // For any thread.

  /// Gives the calling thread a worker's lane, until the thread ends.
  void add_worker(std::size_t number) const;
  /// Records one of the chunks of a staged copy, which then needs no time of its own.
  void add_chunk(trace_lane& on, const operation& copy, const time_span& when, std::size_t bytes) const;
  /// Records the operation where and when it ran.
  void finish(operation& ending, failure_log& failures) const;

 private:
  friend class observed_body;

  /// Among so few, a search finds repeats sooner than a sort.
  static constexpr std::size_t few_edges = 8;

  [[nodiscard]] trace_lane& lane_of_this_thread() const;

  std::uint64_t flow_;
  trace_lane::lease edges_;
  std::vector<std::uint64_t> earlier_;
};

/// Spans the body of a host task, for the trace if there is one, and for profilers. The task may not finish meanwhile.
class observed_body {
 public:
  observed_body(const graph_trace* trace, operation& task) : range_(task.label) {
    if (trace != nullptr) start(*trace, task);
  }
  observed_body(const observed_body&) = delete;
  observed_body& operator=(const observed_body&) = delete;
  ~observed_body() {
    if (task_ != nullptr) stop();
  }

 private:
  void start(const graph_trace& trace, operation& task);
  void stop();

  labelled_range range_;
  operation* task_ = nullptr;
};

}  // namespace ferry::detail
