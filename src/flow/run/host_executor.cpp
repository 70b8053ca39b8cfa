#include "flow/run/host_executor.hpp"

#include <algorithm>
#include <system_error>
#include <thread>

#include "backends/host/thread_pool.hpp"
#include "core/fail.hpp"
#include "core/spin.hpp"
#include "device/queue_state.hpp"
#include "flow/graph/task_cost.hpp"
#include "flow/structure/family.hpp"

namespace ferry::detail {
namespace {

constexpr std::size_t worker_ring_size = 4096;
constexpr std::size_t largest_ring = 65536;
constexpr std::uint32_t tasks_per_sample = 32;
constexpr double short_task_seconds = 1e-6;

}  // namespace

struct host_executor::worker {
  worker(host_executor& of, std::size_t position) : owner(of), number(position) {}

  work_ring<operation> ring{worker_ring_size};
  host_executor& owner;
  std::size_t number;
  operation* successor = nullptr;  ///< runs next, while its input is still in this core's cache
  running_task* running = nullptr;
  int open_bodies = 0;  ///< a successor cannot wait for these to return
  std::uint32_t tasks_run = 0;
  int long_samples = 0;
  queue host_queue{host()};
  std::vector<queue_state::check>& checks = host_queue.state().checks;
  std::thread thread;
};

thread_local host_executor::worker* host_executor::this_worker_ = nullptr;

running_task* running_task::current() {
  const host_executor::worker* self = host_executor::this_worker_;
  return self != nullptr ? self->running : nullptr;
}

host_executor::host_executor(graph& tasks, int workers)
    : graph_(tasks),
      cores_(std::max(1, host().compute_units() / seat_.count)),
      library_threads_(std::max(1, cores_ / workers)),
      submitted_(std::min(tasks.window(), largest_ring)),
      children_({static_cast<std::size_t>(workers), [this](const ready_task& child) { run_child(child); },
                 [this] { idle_.announce(); }}),
      idle_(workers, [this] { return has_work(); }) {
  for (int i = 0; i < workers; ++i) workers_.push_back(std::make_unique<worker>(*this, workers_.size()));
}

host_executor::~host_executor() {
  idle_.stop();
  for (const auto& each : workers_)
    if (each->thread.joinable()) each->thread.join();
}

void host_executor::start() {
  try {
    for (const auto& each : workers_)
      if (!each->thread.joinable()) each->thread = std::thread{[this, &self = *each] { work(self); }};
  } catch (const std::system_error& cause) {
    fail("cannot start {} workers: {}; lower FERRY_WORKERS", workers_.size(), cause.what());
  }
  has_started_ = true;
  if (!thread_limit_) thread_limit_.emplace(library_threads_);
  const std::scoped_lock lock{mutex_};
  ranked_.reserve(graph_.capacity());
  reserved_ = graph_.capacity();
}

void host_executor::accept(operation& ready) noexcept {
  worker* self = this_worker_;
  if (self == nullptr || &self->owner != this) return rank(ready);
  if (self->successor != nullptr || ready.priority != 0 || self->open_bodies != 0) return offer(self->ring, ready);
  self->successor = &ready;
}

void host_executor::offer(work_ring<operation>& ring, operation& ready) {
  if (ready.priority != 0 || !ring.push(&ready)) return rank(ready);
  idle_.announce();
}

void host_executor::rank(operation& ready) {
  {
    const std::scoped_lock lock{mutex_};
    ranked_.push_back(&ready);
    std::ranges::push_heap(ranked_, starts_later{});
    top_priority_.store(ranked_.front()->priority);
  }
  idle_.announce();
}

operation* host_executor::take_ranked(std::int64_t least_priority) {
  if (top_priority_.load(std::memory_order_relaxed) < least_priority) return nullptr;
  const std::scoped_lock lock{mutex_};
  if (ranked_.empty() || ranked_.front()->priority < least_priority) return nullptr;
  std::ranges::pop_heap(ranked_, starts_later{});
  operation* first = ranked_.back();
  ranked_.pop_back();
  top_priority_.store(ranked_.empty() ? no_priority : ranked_.front()->priority);
  return first;
}

ready_task host_executor::take(worker& self) {
  operation* own = take_own(self);
  return own != nullptr ? ready_task{nullptr, own} : children_.take_any(self.number);
}

operation* host_executor::take_own(worker& self) {
  if (operation* urgent = take_ranked(self.successor != nullptr ? 1 : 0)) {
    if (self.successor != nullptr) offer(self.ring, *std::exchange(self.successor, nullptr));
    return urgent;
  }
  if (self.successor != nullptr) return std::exchange(self.successor, nullptr);
  if (operation* own = self.ring.pop()) return own;
  if (operation* fresh = submitted_.pop()) return fresh;
  for (std::size_t step = 1; step < workers_.size(); ++step)
    if (operation* stolen = workers_[(self.number + step) % workers_.size()]->ring.pop()) return stolen;
  return take_ranked(no_priority + 1);
}

bool host_executor::has_work() const {
  return !submitted_.empty() || top_priority_.load() != no_priority || children_.has_work() ||
         std::ranges::any_of(workers_, [](const auto& each) { return !each->ring.empty(); });
}

void host_executor::work(worker& self) {
  this_worker_ = &self;
  graph_.claim_this_thread();
  if (graph_.trace() != nullptr) graph_.trace()->add_worker(self.number);
  limit_library_threads_here(library_threads_);
  this_thread_seat() = seat_;
  // The workers of the other thread ranks are taken to be as busy.
  thread_pool::yield_to_group([this] { return idle_.busy() * seat_.count; });
  for (;;) {
    ready_task task = take(self);
    if (!task) task = idle_.wait_for([&] { return take(self); });
    if (!task) return;
    task.siblings == nullptr ? carry_out(self, graph_, task) : run_child(task);
  }
}

host_executor::guest::guest(host_executor& of, std::size_t number)
    : self_(*of.workers_[number]), outer_(std::exchange(this_worker_, &self_)) {}

host_executor::guest::~guest() { this_worker_ = outer_; }

void host_executor::guest::run(operation& ready) {
  self_.owner.carry_out(self_, self_.owner.graph_, {nullptr, &ready});
}

void host_executor::guest::work_until(const idle_workers::condition& met) {
  host_executor& owner = self_.owner;
  const auto take = [&] { return owner.children_.take_any(self_.number); };
  while (!met()) {
    ready_task child = take();
    if (!child) child = owner.idle_.wait_for(take, met);
    if (child) owner.run_child(child);
  }
}

void host_executor::run_child(const ready_task& child) {
  graph& of = child.siblings->children();
  carry_out(*this_worker_, of, child);
  of.leave();
}

void host_executor::carry_out(worker& self, graph& of, const ready_task& task) {
  running_task running{of, *task.node, task.siblings, children_, self.number};
  running_task* const outer = std::exchange(self.running, &running);
  if (!task.node->poisoned.load(std::memory_order_acquire)) {
    ++self.open_bodies;
    run(self, running);
    --self.open_bodies;
  }
  if (running.ending == ended_by::body) {
    of.mark_complete(*task.node);
  } else {
    of.mark_returned(*task.node, running.ending == ended_by::program);
  }
  self.running = outer;
}

void host_executor::run(worker& self, running_task& running) {
  operation& task = running.node;
  const bool for_cost = task.cost != nullptr && task.cost->wants_sample();
  const bool timed = self.tasks_run++ % tasks_per_sample == 0 || for_cost;
  const auto start = timed ? spin_clock::now() : spin_clock::time_point{};
  auto& checks = self.checks;
  try {
    const observed_body observed{running.of.trace(), task};
    {
      const task_context context{task.label};
      task.body->run(self.host_queue, task.label);
    }
    if (!checks.empty()) self.host_queue.wait();
  } catch (...) {
    checks.clear();
    return running.of.failures().fail(task, std::current_exception());
  }
  if (!timed) return;
  const double seconds = std::chrono::duration<double>(spin_clock::now() - start).count();
  if (for_cost) task.cost->add_sample(seconds);
  // One long sample may be an interruption.
  self.long_samples = seconds < short_task_seconds ? 0 : std::min(self.long_samples + 1, 2);
  if (self.long_samples != 1) idle_.set_tasks_short(self.long_samples == 0);
}

}  // namespace ferry::detail
