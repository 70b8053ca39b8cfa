#include "backends/emulated/emulated_queue.hpp"

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <thread>

#include "core/fail.hpp"

namespace ferry::detail {
namespace {

using clock = std::chrono::steady_clock;

/// How many steps of a queue have run. Events keep it after the queue is gone.
class timeline {
 public:
  void advance() {
    const std::scoped_lock lock{mutex_};
    ++steps_;
    advanced_.notify_all();
  }
  bool reached(std::uint64_t step) {
    const std::scoped_lock lock{mutex_};
    return steps_ >= step;
  }
  void await(std::uint64_t step) {
    std::unique_lock lock{mutex_};
    advanced_.wait(lock, [&] { return steps_ >= step; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable advanced_;
  std::uint64_t steps_ = 0;
};

struct moment {
  std::shared_ptr<timeline> line = std::make_shared<timeline>();
  std::uint64_t step = 0;
};

class emulated_event final : public event_driver {
 public:
  emulated_event(std::shared_ptr<emulated_behaviour> device, event_timing timing)
      : time(timing == event_timing::on ? std::make_shared<clock::time_point>() : nullptr),
        device_(std::move(device)) {}

  bool done() override {
    if (!at.line->reached(at.step)) return false;
    device_->throw_if_failed();
    return true;
  }
  void wait() override {
    at.line->await(at.step);
    device_->throw_if_failed();
  }
  double seconds_since(event_driver& start) override {
    return std::chrono::duration<double>(*time - *static_cast<emulated_event&>(start).time).count();
  }

  moment at;
  std::shared_ptr<clock::time_point> time;

 private:
  std::shared_ptr<emulated_behaviour> device_;
};

class emulated_queue final : public queue_driver {
 public:
  explicit emulated_queue(std::shared_ptr<emulated_behaviour> device) : device_(std::move(device)) {}
  emulated_queue(const emulated_queue&) = delete;
  emulated_queue& operator=(const emulated_queue&) = delete;
  ~emulated_queue() override {
    if (!thread_.joinable()) return;
    stop();
    thread_.join();
  }

  void copy(const transfer& what) override { copy_strided(what); }
  void copy_strided(const transfer& what) override {
    push_operation("a copy", [what] { copy_on_host(what); });
  }
  void fill(const transfer& where, const pattern& value) override {
    push_operation("a fill", [where, value] { fill_on_host(where, value); });
  }
  void call(void (*function)(void*), void* argument) override {
    push_operation("a call", [=] { function(argument); });
  }
  void run(std::unique_ptr<host_work> work) override { push_operation("a kernel", emulated_kernel(std::move(work))); }

  void record(event_driver& event) override {
    auto& own = static_cast<emulated_event&>(event);
    if (own.time) push([time = own.time] { *time = clock::now(); });
    own.at = tail();
  }
  void wait_for(event_driver& event) override {
    push([until = static_cast<emulated_event&>(event).at] { until.line->await(until.step); });
  }

  bool idle() override {
    if (!line_->reached(tail().step)) return false;
    device_->throw_if_failed();
    return true;
  }
  void wait() override {
    line_->await(tail().step);
    device_->throw_if_failed();
  }

 private:
  using step = std::function<void()>;

  moment tail() {
    const std::scoped_lock lock{mutex_};
    return {line_, pushed_};
  }

  template <class Work>
  void push_operation(const char* what, Work work) {
    device_->admit(what);
    push([this, work = std::move(work)] {
      try {
        if (device_->begin_operation()) work();
      } catch (...) {
        device_->fail_device("a kernel threw: " + describe(std::current_exception()));
      }
    });
  }

  void push(step next) {
    const std::scoped_lock lock{mutex_};
    if (!thread_.joinable()) thread_ = std::thread{[this] { work(); }};
    steps_.push_back(std::move(next));
    ++pushed_;
    pushed_one_.notify_one();
  }

  void stop() {
    const std::scoped_lock lock{mutex_};
    stopping_ = true;
    pushed_one_.notify_one();
  }

  /// An empty one once it has been stopped and has run them all.
  step pop() {
    std::unique_lock lock{mutex_};
    pushed_one_.wait(lock, [&] { return !steps_.empty() || stopping_; });
    if (steps_.empty()) return {};
    step next = std::move(steps_.front());
    steps_.pop_front();
    return next;
  }

  void work() {
    while (step next = pop()) {
      next();
      next = {};  // what a kernel captured is gone before anyone learns that it has ended
      line_->advance();
    }
  }

  std::shared_ptr<emulated_behaviour> device_;
  std::shared_ptr<timeline> line_ = std::make_shared<timeline>();
  std::mutex mutex_;
  std::condition_variable pushed_one_;
  std::deque<step> steps_;
  std::uint64_t pushed_ = 0;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace

std::unique_ptr<queue_driver> make_emulated_queue(std::shared_ptr<emulated_behaviour> device) {
  return std::make_unique<emulated_queue>(std::move(device));
}

std::unique_ptr<event_driver> make_emulated_event(std::shared_ptr<emulated_behaviour> device, event_timing timing) {
  return std::make_unique<emulated_event>(std::move(device), timing);
}

std::function<void()> emulated_kernel(std::unique_ptr<host_work> work) {
  std::optional<std::string> task;
  if (const std::string* label = task_context::running()) task = *label;
  return [kernel = std::shared_ptr{std::move(work)}, task = std::move(task)] {
    const task_context context{task ? &*task : nullptr};
    kernel->run();
  };
}

}  // namespace ferry::detail
