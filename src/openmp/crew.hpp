#pragma once

#include <pthread.h>

#include <atomic>
#include <functional>
#include <memory>
#include <vector>

#include "flow/run/host_executor.hpp"
#include "flow/trace/flow_trace.hpp"

namespace ferry::openmp {

/// The threads of one thread's parallel regions, which are all the workers of a host executor. That thread is worker 0.
/// They last from region to region, as threadprivate variables must.
class crew final : private detail::executor {
 public:
  using share = std::function<void(int number)>;

  /// The calling thread's, which is replaced if it has another size.
  static crew& of_size(int threads);

  explicit crew(int threads);
  crew(const crew&) = delete;
  crew& operator=(const crew&) = delete;
  ~crew() override;

  /// Runs `each` as a task on every worker at once. Those that end early run the others' children.
  void run(const share& each);

  /// On a worker: runs any tasks until the condition holds. Whoever brings it about must call wake().
  static void work_until(const std::function<bool()>& met);
  void wake() { workers_.wake_guests(); }
  [[nodiscard]] bool has_idle_workers() const { return workers_.has_idle_workers(); }

 private:
  struct alignas(detail::cache_line) post {
    crew* of;
    std::size_t number;
    std::atomic<const share*> region = nullptr;  ///< null once the worker has done its share
    detail::operation* task = nullptr;
    pthread_t thread{};
  };

  /// The task in which a worker does its share of one region, or of all.
  class shift;

  /// A task for each region would double the cost of starting one, so the other threads have that only in a trace.
  [[nodiscard]] bool stays(const post& at) const { return at.number != 0 && !is_traced_; }
  /// False if the crew stops instead.
  bool await_region(const post& own);
  static void* serve(void* at) noexcept;
  void take_part(post& own);
  void stop() noexcept;

  void prepare() override {}
  void accept(detail::operation& ready) noexcept override { drafted_ = &ready; }

  detail::graph graph_;
  detail::flow_trace trace_{graph_};
  detail::host_executor workers_;
  std::vector<post> posts_;
  std::size_t started_ = 1;
  detail::operation* drafted_ = nullptr;
  alignas(detail::cache_line) std::atomic<bool> stopping_ = false;
  const bool is_traced_ = graph_.trace() != nullptr;
};

}  // namespace ferry::openmp
