#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>

namespace ferry::detail {

/// Decides how workers without work wait, and when to wake them. Work is never left unnoticed: while there is some,
/// either a worker searches, or one naps and will look, or none is idle.
///
/// Waking a thread costs as much as dozens of short tasks. So while tasks are short, one worker searches, at a slow
/// pace that lets work pile up in the submitter's cache, and another looks in between naps instead of being woken.
class idle_workers {
 public:
  using condition = std::function<bool()>;

  /// `has_work` must be sequentially consistent with whatever adds work.
  idle_workers(int workers, std::function<bool()> has_work) : workers_(workers), has_work_(std::move(has_work)) {}

  /// Call after adding work.
  void announce() {
    if (searching_.load() == 0 && parked_.load() > 0 && !(tasks_are_short() && napping_.load())) wake_one();
  }

  void set_tasks_short(bool are_short) {
    if (are_short != tasks_are_short()) short_tasks_.store(are_short, std::memory_order_relaxed);
  }

  /// Returns the first result of `take()` that converts to true, or an empty one after stop() or once `met` holds.
  template <class Take>
  auto wait_for(Take take, const condition& met = {}) -> decltype(take()) {
    for (searching_.fetch_add(1); search(met);) {
      const bool is_over = met && met();
      if (auto found = is_over ? decltype(take()){} : take(); found || is_over) {
        if (searching_.fetch_sub(1) == 1 && has_work_()) announce();
        return found;
      }
    }
    return {};
  }

  /// How many workers are not idle, give or take those that are changing.
  [[nodiscard]] int busy() const { return workers_ - searching_.load() - parked_.load(); }

  /// Call after making such a condition true, in a sequentially consistent way.
  void wake_all();
  void stop();

 private:
  [[nodiscard]] bool tasks_are_short() const { return short_tasks_.load(std::memory_order_relaxed); }
  /// Spins and then parks until there seems to be work. False after stop().
  bool search(const condition& met);
  bool spin(const condition& met);
  void park(const condition& met);
  void wake_one();

  const int workers_;
  const std::function<bool()> has_work_;

  alignas(64) std::atomic<int> searching_ = 0;  ///< includes those who have been woken and are not yet running
  std::atomic<int> parked_ = 0;
  std::atomic<bool> napping_ = false;
  std::atomic<bool> short_tasks_ = false;
  std::atomic<bool> stopping_ = false;

  alignas(64) std::mutex mutex_;
  std::condition_variable woken_;
  int wake_ups_ = 0;
};

}  // namespace ferry::detail
