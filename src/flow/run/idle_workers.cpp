#include "flow/run/idle_workers.hpp"

#include <thread>

#include "core/spin.hpp"

namespace ferry::detail {
namespace {

using namespace std::chrono_literals;

constexpr auto longest_search = 40us;
constexpr auto longest_search_of_guests = 1000us;  // they wait for each other, at barriers
constexpr auto patience_of_guests = 5us;
constexpr auto slow_pace = 10000ns;
constexpr auto quick_pace = 200ns;
constexpr auto nap = 200us;
constexpr int most_naps = 16;

bool spin_until(const idle_workers::condition& met, spin_clock::duration pause) {
  if (!met) spin_for(pause);
  for (const auto end = spin_clock::now() + pause; met && spin_clock::now() < end; relax())
    if (met()) return true;
  return false;
}

}  // namespace

bool idle_workers::search(const condition& met) {
  while (!stopping_.load(std::memory_order_relaxed)) {
    if (spin(met)) return true;
    park(met);
    if (has_work_() || (met && met())) return true;
  }
  return false;
}

bool idle_workers::spin(const condition& met) {
  const bool are_short = tasks_are_short();
  if (!met && are_short && searching_.load() > 1) return false;
  auto now = spin_clock::now(), yielded = now;
  for (const auto end = now + (met ? longest_search_of_guests : longest_search); now < end; now = spin_clock::now()) {
    if (spin_until(met, are_short ? slow_pace : quick_pace) || has_work_()) return true;
    if (met && now - yielded < patience_of_guests) continue;
    std::this_thread::yield();  // the submitter may be waiting for this core
    yielded = now;
  }
  return false;
}

void idle_workers::park(const condition& met) {
  std::unique_lock lock{mutex_};
  parked_.fetch_add(1);
  searching_.fetch_sub(1);
  const auto woken = [&] { return wake_ups_ > 0 || stopping_.load() || (met && met()); };
  const auto needed = [&] { return searching_.load() == 0 && has_work_(); };

  if (tasks_are_short() && !napping_.load()) {
    napping_.store(true);
    for (int naps = 0; naps < most_naps && parked_.load() < workers_ && !needed(); ++naps)
      if (woken_.wait_for(lock, nap, woken)) break;
    napping_.store(false);
  }
  if (!needed()) woken_.wait(lock, woken);

  if (wake_ups_ > 0) {
    --wake_ups_;
  } else {
    parked_.fetch_sub(1);
    searching_.fetch_add(1);
  }
}

void idle_workers::wake_one() {
  {
    const std::scoped_lock lock{mutex_};
    if (parked_.load() == 0) return;
    parked_.fetch_sub(1);
    searching_.fetch_add(1);
    ++wake_ups_;
  }
  woken_.notify_one();
}

void idle_workers::wake_all() {
  if (parked_.load() == 0) return;
  const std::scoped_lock lock{mutex_};
  woken_.notify_all();
}

void idle_workers::stop() {
  const std::scoped_lock lock{mutex_};
  stopping_.store(true);
  woken_.notify_all();
}

}  // namespace ferry::detail
