#pragma once

#include <atomic>
#include <cstdint>
#include <limits>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "core/node_rank.hpp"
#include "flow/graph/graph.hpp"
#include "flow/run/idle_workers.hpp"
#include "flow/run/library_threads.hpp"
#include "flow/run/running_task.hpp"
#include "flow/run/work_ring.hpp"
#include "flow/structure/nursery.hpp"

namespace ferry::detail {

/// Runs host tasks on workers that steal from each other. The workers start with the first task, and inherit the
/// submitter's affinity mask.
class host_executor final : public executor {
  struct worker;

 public:
  /// Makes the calling thread one of the workers while it lives. That is for an executor which is never prepared, and
  /// so starts no threads. Its guests run the tasks that they are handed, and those tasks' children.
  class guest {
   public:
    guest(host_executor& of, std::size_t number);
    guest(const guest&) = delete;
    guest& operator=(const guest&) = delete;
    ~guest();

    void run(operation& ready);
    /// Runs what is ready meanwhile. Whoever makes the condition true must then call wake_guests.
    void work_until(const idle_workers::condition& met);

   private:
    worker& self_;
    worker* outer_;
  };

  host_executor(graph& tasks, int workers);
  /// No operation may be unfinished.
  ~host_executor() override;

  void prepare() override {
    if (!thread_limit_ || reserved_ < graph_.capacity()) start();
  }
  void accept(operation& ready) noexcept override;
  void accept_new(operation& ready) noexcept override { offer(submitted_, ready); }

  /// Tells it that no task is pending, so that threaded libraries get their threads back.
  void rest() { thread_limit_.reset(); }
  /// Whether its tasks keep all cores of this rank busy. For any thread.
  [[nodiscard]] bool fills_cores() const { return has_started_ && idle_.busy() * library_threads_ >= cores_; }
  [[nodiscard]] bool has_idle_workers() const { return idle_.busy() < std::ssize(workers_); }
  void wake_guests() { idle_.wake_all(); }

 private:
  friend running_task;
  static constexpr std::int64_t no_priority = std::numeric_limits<std::int64_t>::min();

  /// Starts the workers that are missing, and makes room for all operations that can be ready.
  [[gnu::noinline]] void start();
  void work(worker& self);
  [[gnu::always_inline]] inline void carry_out(worker& self, graph& of, const ready_task& task);
  void run(worker& self, running_task& running);
  void offer(work_ring<operation>& ring, operation& ready);
  void rank(operation& ready);
  void run_child(const ready_task& child);
  [[nodiscard]] ready_task take(worker& self);
  [[nodiscard]] operation* take_own(worker& self);
  [[nodiscard]] operation* take_ranked(std::int64_t least_priority);
  [[nodiscard]] bool has_work() const;

  static thread_local worker* this_worker_;

  graph& graph_;
  const rank_seat seat_ = this_thread_seat();
  const int cores_;            ///< of this rank
  const int library_threads_;  ///< each worker's share of the cores
  std::vector<std::unique_ptr<worker>> workers_;
  std::atomic<bool> has_started_ = false;
  std::optional<library_thread_limit> thread_limit_;
  std::size_t reserved_ = 0;  ///< in `ranked_`, so that accepting never allocates
  work_ring<operation> submitted_;
  nursery children_;
  idle_workers idle_;

  // Tasks with a priority, and those that come from other threads or fit no ring.
  alignas(cache_line) std::atomic<std::int64_t> top_priority_ = no_priority;
  std::mutex mutex_;
  std::vector<operation*> ranked_;
};

}  // namespace ferry::detail
