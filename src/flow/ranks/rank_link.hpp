#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "flow/ranks/signature.hpp"
#include "flow/ranks/transport.hpp"

namespace ferry::detail {

/// A flow's transport, and what the ranks tell each other beside their data.
///
/// Each rank streams a hash of its steps to the next, which compares them with its own. The rank that is furthest
/// behind can always go on unless some pair differs before that point, so ranks that differ get an error. One
/// that stops making calls is named on standard error.
class rank_link final : private transport_listener {
 public:
  rank_link(rank_source& ranks, std::function<bool()> fills_cores);
  rank_link(const rank_link&) = delete;
  rank_link& operator=(const rank_link&) = delete;
  ~rank_link() override;

  [[nodiscard]] transport& wire() const { return *wire_; }

  // For whoever has the flow's turn.

  /// Call before the step can block. It blocks itself while this rank is very far ahead of the one before it.
  void note_step(const signature& step, const std::string& label);
  /// Stands for all steps so far.
  [[nodiscard]] std::uint64_t check() const { return so_far_.value; }
  /// Blocks until all ranks have called it, and returns what each gave. Throws if the link breaks.
  std::vector<std::string> gather(const std::string& own);

  /// Keep the result during a destructor's wait for the other ranks. If an exception has brought only this rank there,
  /// they may be waiting for it outside the flow. So after FERRY_MPI_PATIENCE, a rank that is behind this one and in no
  /// such wait breaks the link.
  [[nodiscard]] std::shared_ptr<const void> limit_wait_if_unwinding() noexcept;

  /// Null until the ranks have differed, or one is lost. From then on all messages fail.
  [[nodiscard]] std::exception_ptr failure();
  /// Breaks the link on all ranks, since this one cannot play its part.
  void give_up(const std::exception_ptr& cause);

 private:
  using clock = std::chrono::steady_clock;

  struct own_step {
    std::uint64_t check;
    std::string label;
  };

  void on_note(int from, std::string note) override;
  void on_tick() override;
  [[nodiscard]] bool fills_cores() const override { return fills_cores_(); }
  void on_mismatch(int peer) override;
  void on_loss(std::exception_ptr cause) override;

  [[nodiscard]] int previous_rank() const { return (own_ + ranks_ - 1) % ranks_; }

  // These need the lock.
  [[nodiscard]] std::uint64_t steps_taken() const { return compared_ + own_steps_.size(); }
  void post(int to, char kind, std::string_view text);
  void post_to_others(char kind, std::string_view text);
  void remind_others();
  void watch_previous_rank();
  std::string next_from(int rank, std::unique_lock<std::mutex>& lock);
  void compare_steps();
  void report_difference(int peer, const std::string& detail);
  void break_off_all(char kind, const std::string& text);
  void note_unwinding();
  void report_lone_exception(int thrower, int other);
  void break_off(std::exception_ptr cause);

  const int own_, ranks_;
  const std::function<bool()> fills_cores_;
  const int exceptions_ = std::uncaught_exceptions();
  const std::chrono::seconds patience_;
  signature so_far_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::string unsent_;  ///< checks
  std::deque<own_step> own_steps_;
  std::deque<std::uint64_t> previous_ranks_steps_;
  std::uint64_t compared_ = 0, compared_at_tick_ = 0;
  clock::time_point level_at_ = clock::now();  ///< when the previous rank last took a step, or was not behind
  bool has_named_laggard_ = false;
  std::map<int, std::deque<std::string>> gathered_;  ///< by sender
  std::set<int> unwinding_;  ///< the ranks whose latest step came from a destructor, after an exception
  std::weak_ptr<clock::time_point> deadline_;
  std::exception_ptr failure_;
  std::atomic<bool> is_broken_ = false;
  std::unique_ptr<transport> wire_;
};

}  // namespace ferry::detail
