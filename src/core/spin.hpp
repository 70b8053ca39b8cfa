#pragma once

#include <atomic>
#include <chrono>
#include <thread>

namespace ferry::detail {

using spin_clock = std::chrono::steady_clock;

/// Leaves the core's units to its other hardware thread for a moment.
inline void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

/// Keeps the core, but touches no shared memory.
inline void spin_for(spin_clock::duration pause) {
  for (const auto end = spin_clock::now() + pause; spin_clock::now() < end;)
    for (int i = 0; i < 16; ++i) relax();
}

/// For what is held so briefly that sleeping would cost far more than waiting.
class brief_mutex {
 public:
  void lock() {
    for (int spins = 0; held_.exchange(true, std::memory_order_acquire);)
      while (held_.load(std::memory_order_relaxed)) spins < 256 ? (++spins, relax()) : std::this_thread::yield();
  }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_ = false;
};

}  // namespace ferry::detail
