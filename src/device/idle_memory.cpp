#include "device/idle_memory.hpp"

#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "core/node_rank.hpp"
#include "device/device_state.hpp"
#include "device/memory_call.hpp"

namespace ferry::detail {

struct memory_holder::entry {
  std::mutex in_call;
  std::function<void(device_state&)> give_back;
};

namespace {

constexpr std::chrono::milliseconds between_claims{5};
constexpr std::chrono::milliseconds between_answers{50};

struct holder_list {
  std::mutex mutex;
  std::vector<std::shared_ptr<memory_holder::entry>> entries;
};

holder_list& all_holders() {
  static auto* const only = new holder_list;
  return *only;
}

void free_idle_memory(device_state& device) {
  // Giving back may allocate, for a copy.
  thread_local bool is_asking = false;
  if (is_asking) return;
  std::unique_lock listing{all_holders().mutex};
  const auto entries = all_holders().entries;
  listing.unlock();
  is_asking = true;
  for (const auto& each : entries) {
    try {
      const std::unique_lock calling{each->in_call, std::try_to_lock};
      if (calling && each->give_back) each->give_back(device);
    } catch (...) {  // NOLINT(bugprone-empty-catch): it keeps its memory, and its own calls report the failure
    }
  }
  is_asking = false;
  device.pool(memory_kind::device).trim_quietly();
}

/// The thread that listens for other processes.
class call_listener {
 public:
  static call_listener& instance() {
    static auto* const only = new call_listener;
    return *only;
  }

  void add(device_state& device) {
    const std::scoped_lock lock{mutex_};
    devices_.push_back(device.weak_from_this());
    if (!thread_.joinable() && !stopping_) thread_ = std::thread{[this] { listen(); }};
    // Once for each device, since it must come before the exit handlers of that device's library.
    std::atexit([] { instance().stop(); });
  }

 private:
  void stop() {
    if (::getpid() != process_) return;  // the child of a fork has no such thread
    std::unique_lock lock{mutex_};
    stopping_ = true;
    std::thread ending = std::move(thread_);
    lock.unlock();
    stopped_.notify_all();
    if (ending.joinable()) ending.join();
  }

  void listen() {
    std::unique_lock lock{mutex_};
    while (!stopped_.wait_for(lock, between_answers, [&] { return stopping_; })) {
      std::erase_if(devices_, [](const auto& each) { return each.expired(); });
      const std::vector<std::weak_ptr<device_state>> known = devices_;
      lock.unlock();
      for (const auto& each : known) answer(each.lock());
      lock.lock();
    }
  }

  static void answer(const std::shared_ptr<device_state>& device) {
    try {
      if (device && memory_call{device->description()}.is_heard()) free_idle_memory(*device);
    } catch (...) {  // NOLINT(bugprone-empty-catch): the next round tries again
    }
  }

  const pid_t process_ = ::getpid();
  std::mutex mutex_;
  std::condition_variable stopped_;
  std::vector<std::weak_ptr<device_state>> devices_;
  std::thread thread_;
  bool stopping_ = false;
};

}  // namespace

memory_holder::memory_holder(std::function<void(device_state&)> give_back) : entry_(std::make_shared<entry>()) {
  entry_->give_back = std::move(give_back);
  const std::scoped_lock lock{all_holders().mutex};
  all_holders().entries.push_back(entry_);
}

memory_holder::~memory_holder() {
  {
    const std::scoped_lock lock{all_holders().mutex};
    std::erase(all_holders().entries, entry_);
  }
  const std::scoped_lock lock{entry_->in_call};
  entry_->give_back = nullptr;
}

bool claim_idle_memory(device_state& device, shortage what, std::chrono::milliseconds patience,
                       const std::function<bool()>& has_enough) {
  // Each process has emulated devices of its own.
  const bool asks_processes =
      what == shortage::of_device && this_launch().process.count > 1 && device.backend() != backend::emulated;
  const bool may_wait = asks_processes || this_thread_seat().count > 1;
  const auto deadline = std::chrono::steady_clock::now() + patience;
  std::optional<memory_call> call;
  for (;; std::this_thread::sleep_for(between_claims)) {
    free_idle_memory(device);
    if (has_enough()) return true;
    if (!may_wait || std::chrono::steady_clock::now() >= deadline) return false;
    if (asks_processes && !call) call.emplace(device.description()).raise();
  }
}

void answer_calls_for(device_state& device) {
  try {
    if (this_launch().process.count > 1) call_listener::instance().add(device);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): this rank then keeps what it holds
  }
}

}  // namespace ferry::detail
