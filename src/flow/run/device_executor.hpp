#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <optional>
#include <queue>
#include <thread>
#include <vector>

#include "core/node_rank.hpp"
#include "core/spin.hpp"
#include "flow/graph/graph.hpp"
#include "flow/run/lane.hpp"
#include "flow/trace/device_trace.hpp"

namespace ferry::detail {

/// Issues one accelerator's operations to its queues and watches them complete, on a thread that starts with the first
/// of them. That thread runs the queue bodies, with the device current.
class device_executor final : public executor {
 public:
  device_executor(graph& operations, const device& on);
  /// No operation may be unfinished.
  ~device_executor() override;

  void prepare() override;
  /// An operation that has been issued is only reported complete, since the bodies behind it must end on this thread.
  void accept(operation& ready) noexcept override;

 private:
  /// Operations of one sort that are ready. Only so many are in flight, which leaves room for more urgent ones.
  struct backlog {
    std::priority_queue<operation*, std::vector<operation*>, starts_later> ready;
    std::size_t in_flight = 0;
    std::size_t bytes_in_flight = 0;

    [[nodiscard]] bool can_issue() const;
  };

  /// A list through operation::next, newest first, so that posting allocates nothing.
  using mailbox = operation*;

  void post(mailbox& box, operation& letter) noexcept;
  void work();
  bool read_mail();
  bool issue_some();
  void issue(operation& next);
  void enqueue(operation& next);
  void stage(operation& copy);
  bool collect();
  void complete(operation& ended);
  void end_unqueued(operation& ended);
  /// False when the executor is being destroyed.
  bool rest(spin_clock::duration quiet_for);

  [[nodiscard]] backlog& backlog_of(const operation& one);
  [[nodiscard]] lane& lane_for(const operation& one);
  /// What the program is told of an error that the device, and not a body, raised.
  [[nodiscard]] std::exception_ptr blame(const operation& victim, const std::exception_ptr& thrown);
  [[nodiscard]] std::exception_ptr loss_of(const operation& victim) const;

  static constexpr std::size_t normal_lanes = 4;
  static constexpr std::size_t urgent_lanes = 2;

  graph& graph_;
  device device_;
  const rank_seat seat_ = this_thread_seat();

  // The thread's own.
  std::optional<device_scope> scope_;
  std::optional<device_trace> trace_;
  std::array<lane, normal_lanes + urgent_lanes + 3> lanes_;  ///< the last three end loans, upload and download
  backlog kernels_, uploads_, downloads_;
  std::vector<operation*> scratch_;

  alignas(cache_line) std::atomic<bool> has_mail_ = false;
  std::mutex mutex_;
  std::condition_variable mail_came_;
  mailbox accepted_ = nullptr, staged_ = nullptr, returned_ = nullptr;
  bool sleeping_ = false;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace ferry::detail
