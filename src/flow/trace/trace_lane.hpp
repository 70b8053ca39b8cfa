#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "core/spin.hpp"
#include "flow/trace/trace_batch.hpp"

namespace ferry::detail {

class trace_file;

/// Gathers the events of one worker, queue or planner into batches. Any thread may add to it, but nearly always the
/// same one does. It lasts as long as its file.
class alignas(64) trace_lane {
 public:
  struct giving_back {
    void operator()(trace_lane* lane) const { lane->lent_.store(false); }
  };
  /// Flows that follow each other use the same lanes, and flows that live together do not.
  using lease = std::unique_ptr<trace_lane, giving_back>;

  trace_lane(trace_file& of, lane_address where) : file_(of), batch_{where, {}, {}, {}} {}

  [[nodiscard]] trace_file& file() const { return file_; }
  /// Null if someone has it.
  [[nodiscard]] lease borrow() { return lease{lent_.exchange(true) ? nullptr : this}; }

  void add(const trace_slice& slice, std::string_view label, std::string_view cause = {});
  void add_edges(std::uint64_t flow, std::uint64_t id, std::span<const std::uint64_t> earlier);
  /// Hands what it holds to the file.
  void flush();

 private:
  trace_file& file_;
  std::atomic<bool> lent_ = false;
  brief_mutex mutex_;
  trace_batch batch_;
  std::optional<std::size_t> last_label_size_;  ///< if the batch's text ends with that label
};

}  // namespace ferry::detail
