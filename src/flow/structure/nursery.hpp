#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <mutex>
#include <vector>

#include "core/spin.hpp"
#include "flow/graph/operation.hpp"

namespace ferry::detail {

class family;

struct ready_task {
  explicit operator bool() const { return node != nullptr; }

  family* siblings = nullptr;  ///< null unless it is a child
  operation* node = nullptr;
};

/// The ready children of all tasks that one set of workers is running. Any thread may use it.
class nursery {
 public:
  struct workers {
    std::size_t count;
    std::function<void(const ready_task&)> run_here;
    /// Tells idle workers of new work.
    std::function<void()> announce;
  };

  explicit nursery(workers pool) : pool_(std::move(pool)), shelves_(pool_.count) {}

  [[nodiscard]] std::size_t worker_count() const { return pool_.count; }
  /// Sequentially consistent with the arrival of a child.
  [[nodiscard]] bool has_work() const;
  /// For a worker that is running nothing. It takes the oldest generation, which is likely to be the most work.
  [[nodiscard]] ready_task take_any(std::size_t worker);

 private:
  friend class family;

  /// The families whose parents are on one worker's stack. Each descends from those before it.
  struct alignas(cache_line) shelf {
    brief_mutex mutex;  ///< also guards their ready tasks
    std::vector<family*> families;
    std::atomic<std::size_t> ready = 0;
  };

  /// Calls `found(family&)`, with its shelf locked, for the first one that has a ready task and descends from
  /// `ancestor`. Null stands for the root.
  template <class Found>
  bool find(std::size_t worker, const family* ancestor, Found found);
  [[nodiscard]] ready_task take_below(std::size_t worker, const family* ancestor);
  [[nodiscard]] bool has_work_below(std::size_t worker, const family* ancestor);

  const workers pool_;
  std::vector<shelf> shelves_;
  std::atomic<int> sleeping_parents_ = 0;
};

}  // namespace ferry::detail
