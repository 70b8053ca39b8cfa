// Locks that fit the memory which GCC's headers give them.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>

#include "core/spin.hpp"

namespace ferry::openmp {

/// Four bytes, which are 0 while it is free.
class lock_word {
 public:
  bool try_lock() {
    int expected = free;
    return state_.compare_exchange_strong(expected, held, std::memory_order_acquire);
  }

  void lock() {
    for (int spins = 0; spins < 1000; ++spins, detail::relax())
      if (state_.load(std::memory_order_relaxed) == free && try_lock()) return;
    while (state_.exchange(awaited, std::memory_order_acquire) != free) futex(FUTEX_WAIT_PRIVATE, awaited);
  }

  void unlock() {
    if (state_.exchange(free, std::memory_order_release) == awaited) futex(FUTEX_WAKE_PRIVATE, 1);
  }

 private:
  static constexpr int free = 0, held = 1, awaited = 2;

  void futex(int operation, int value) { ::syscall(SYS_futex, &state_, operation, value, nullptr, nullptr, 0); }

  std::atomic<int> state_ = free;
};

/// Its owner is a task, and may take it again.
class nested_lock {
 public:
  /// Returns the depth, or 0 if it did not wait and another has it.
  int take(const void* by, bool waits) {
    if (owner_.load(std::memory_order_relaxed) != by) {
      if (waits) word_.lock();
      if (!waits && !word_.try_lock()) return 0;
      owner_.store(by, std::memory_order_relaxed);
    }
    return ++depth_;
  }

  void release() {
    if (--depth_ != 0) return;
    owner_.store(nullptr, std::memory_order_relaxed);
    word_.unlock();
  }

 private:
  lock_word word_;
  int depth_ = 0;
  std::atomic<const void*> owner_ = nullptr;
};

}  // namespace ferry::openmp
