#include "faults/failing_device.hpp"

#include "backends/built_in.hpp"
#include "device/device_state.hpp"

namespace ferry::test {
namespace {

using shared_plan = std::shared_ptr<failure_plan>;

/// Stands in front of one of the emulated device's own objects.
template <class Driver>
class front : public Driver {
 public:
  front(shared_plan plan, std::unique_ptr<Driver> inner) : plan_(std::move(plan)), inner_(std::move(inner)) {
    ++plan_->held;
  }
  ~front() override { --plan_->held; }

  /// The queues of a capture have none in front of them.
  static Driver& behind(Driver& any) {
    auto* const outer = dynamic_cast<front*>(&any);
    return outer != nullptr ? *outer->inner_ : any;
  }

 protected:
  Driver& after(std::string_view kind) {
    plan_->pass(kind);
    return *inner_;
  }

  shared_plan plan_;
  std::unique_ptr<Driver> inner_;
};

class failing_event final : public front<detail::event_driver> {
 public:
  using front::front;

  bool done() override { return after("polling an event").done(); }
  void wait() override {
    inner_->wait();
    plan_->pass("waiting for an event");
  }
  double seconds_since(event_driver& start) override { return after("timing").seconds_since(behind(start)); }
};

class failing_queue final : public front<detail::queue_driver> {
 public:
  using front::front;

  void copy(const detail::transfer& what) override { after("a copy").copy(what); }
  void copy_strided(const detail::transfer& what) override { after("a strided copy").copy_strided(what); }
  void fill(const detail::transfer& where, const detail::pattern& value) override {
    after("a fill").fill(where, value);
  }
  void run(std::unique_ptr<detail::host_work> work) override { after("a kernel").run(std::move(work)); }
  void call(void (*function)(void*), void* argument) override { after("a host call").call(function, argument); }
  void prefetch(const void* /*memory*/, std::size_t /*bytes*/, const detail::device_description& /*to*/) override {
    plan_->pass("a prefetch");
  }
  void record(detail::event_driver& event) override { after("recording").record(failing_event::behind(event)); }
  void wait_for(detail::event_driver& event) override {
    after("following an event").wait_for(failing_event::behind(event));
  }
  bool idle() override { return after("polling a queue").idle(); }
  void wait() override {
    inner_->wait();
    plan_->pass("waiting for a queue");
  }
};

class failing_graph final : public front<detail::graph_driver> {
 public:
  using front::front;

  void launch(detail::queue_driver& on) override { after("launching a graph").launch(failing_queue::behind(on)); }
};

class failing_capture final : public front<detail::capture_driver> {
 public:
  using front::front;

  std::unique_ptr<detail::queue_driver> make_queue() override { return after("branching a capture").make_queue(); }
  void follow(detail::queue_driver& on, std::size_t step) override { after("joining a capture").follow(on, step); }
  bool end_step(detail::queue_driver& on) override { return after("ending a captured step").end_step(on); }
  outcome finish() override { return {std::make_unique<failing_graph>(plan_, after("making a graph").finish().graph)}; }
};

class failing_driver final : public detail::device_driver {
 public:
  failing_driver(shared_plan plan, std::unique_ptr<device_driver> inner)
      : device_driver(inner->description), plan_(std::move(plan)), inner_(std::move(inner)) {}

  void* allocate(std::size_t bytes, memory_kind kind) override {
    constexpr std::array<std::string_view, 3> kinds{"device memory", "pinned memory", "shared memory"};
    if (plan_->strikes(kinds.at(static_cast<std::size_t>(kind)))) return nullptr;
    void* const memory = after("an allocation that throws").allocate(bytes, kind);
    plan_->held += memory != nullptr ? 1 : 0;
    return memory;
  }
  void release(void* memory, std::size_t bytes, memory_kind kind) noexcept override {
    inner_->release(memory, bytes, kind);
    --plan_->held;
  }
  std::size_t free_memory() override { return after("asking for free memory").free_memory(); }

  bool pin(const void* /*memory*/, std::size_t /*bytes*/) override {
    plan_->pass("pinning");
    ++plan_->held;
    return true;
  }
  void unpin(const void* /*memory*/) noexcept override { --plan_->held; }
  void advise(const void* /*memory*/, std::size_t /*bytes*/, advice /*what*/,
              const detail::device_description& /*about*/) override {
    plan_->pass("advice");
  }

  std::unique_ptr<detail::queue_driver> make_queue(queue_priority priority) override {
    return std::make_unique<failing_queue>(plan_, after("making a queue").make_queue(priority));
  }
  std::unique_ptr<detail::event_driver> make_event(event_timing timing) override {
    return std::make_unique<failing_event>(plan_, after("making an event").make_event(timing));
  }
  [[nodiscard]] bool can_capture() const override { return true; }
  std::unique_ptr<detail::capture_driver> begin_capture() override {
    return std::make_unique<failing_capture>(plan_, after("starting a capture").begin_capture());
  }

  bool reaches(device_driver& peer) override { return after("reaching a peer").reaches(peer); }
  void* enter() override { return after("making it current").enter(); }

 private:
  device_driver& after(std::string_view kind) {
    plan_->pass(kind);
    return *inner_;
  }

  shared_plan plan_;
  std::unique_ptr<device_driver> inner_;
};

}  // namespace

bool failure_plan::strikes(std::string_view kind) {
  const std::scoped_lock lock{mutex_};
  const index_t number = ++calls_[kind];
  const bool fails = kind == kind_ && (number == number_ || (lasts_ && number > number_));
  if (fails) has_struck_ = true;
  return fails;
}

void failure_plan::pass(std::string_view kind) {
  if (strikes(kind)) throw error{std::string{kind} + " has failed, as planned"};
}

void failure_plan::relent() {
  const std::scoped_lock lock{mutex_};
  kind_ = {};
}

call_counts failure_plan::calls() {
  const std::scoped_lock lock{mutex_};
  return calls_;
}

device make_failing_device(int ordinal, std::shared_ptr<failure_plan> plan) {
  return device{std::make_shared<detail::device_state>(
      std::make_unique<failing_driver>(std::move(plan), detail::make_emulated_driver(ordinal, {})))};
}

}  // namespace ferry::test
