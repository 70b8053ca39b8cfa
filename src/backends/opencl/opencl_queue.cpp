#include "backends/opencl/opencl_queue.hpp"

#include "backends/opencl/copier.hpp"
#include "backends/opencl/exit_watch.hpp"
#include "backends/opencl/strided_kernels.hpp"
#include "core/fail.hpp"

namespace ferry::detail::opencl {
namespace {

class opencl_event final : public event_driver {
 public:
  opencl_event(milestone start, event_timing how) : at(std::move(start)), timing(how) {}

  bool done() override { return !at.event || at.of->has_happened(at.event.get()); }
  void wait() override {
    if (at.event) at.of->await(at.event.get());
  }
  double seconds_since(event_driver& start) override {
    return static_cast<double>(nanoseconds() - static_cast<opencl_event&>(start).nanoseconds()) / 1e9;
  }
  void* native() override { return at.event.get(); }

  milestone at;  ///< without an event until it is recorded
  const event_timing timing;

 private:
  [[nodiscard]] std::int64_t nanoseconds() const {
    at.of->await(at.event.get());  // NVIDIA's driver may call a later command of the queue complete first
    cl_ulong time = 0;
    const cl_int status =
        clGetEventProfilingInfo(at.event.get(), CL_PROFILING_COMMAND_END, sizeof(time), &time, nullptr);
    if (status == CL_PROFILING_INFO_NOT_AVAILABLE)
      fail("an event of {} has no time: a wrapped queue needs CL_QUEUE_PROFILING_ENABLE", at.of->name);
    at.of->check(status, "reading the time of an event");
    return static_cast<std::int64_t>(time);
  }
};

class opencl_queue final : public queue_driver {
 public:
  opencl_queue(const target& on, owned_queue queue) : stream_(on, std::move(queue)) {
    if (on.is_cpu()) watch_.emplace([this] { return stream_.idle(); });
  }

  template <class Add>
  void add_work(const Add& add) {
    const std::scoped_lock lock{adding_};
    add(stream_);
  }

  void copy(const transfer& what) override { copy_strided(what); }
  void copy_strided(const transfer& what) override {
    add_work([&](stream& /*on*/) { copier_.copy(what); });
  }
  void fill(const transfer& where, const pattern& value) override {
    add_work([&](stream& on) {
      if (position_of(where.to)) return fill_on_device(on, where, value);
      on.call([where, value] { fill_on_host(where, value); });
    });
  }
  void call(void (*function)(void*), void* argument) override {
    add_work([&](stream& on) { on.call([=] { function(argument); }); });
  }
  void run(std::unique_ptr<host_work> /*work*/) override { fail("{} cannot run host code", stream_.device.name); }

  void record(event_driver& event) override {
    auto& own = static_cast<opencl_event&>(event);
    if (own.timing == event_timing::on) return add_work([&](stream& on) { own.at = on.add_timestamp(); });
    own.at = stream_.mark();
    if (!own.at.event) own.at = stream_.add_marker();
  }
  void wait_for(event_driver& event) override {
    add_work([&](stream& on) { on.follow(static_cast<opencl_event&>(event).at); });
  }

  bool idle() override { return stream_.idle(); }
  void wait() override { stream_.wait(); }
  void* native() override {
    const std::scoped_lock lock{adding_};
    return stream_.expose();
  }

 private:
  std::mutex adding_;
  stream stream_;
  copier copier_{stream_};
  std::optional<exit_watch> watch_;
};

}  // namespace

std::unique_ptr<queue_driver> make_queue(const target& on, queue_priority priority) {
  return std::make_unique<opencl_queue>(on, on.make_queue(priority == queue_priority::high));
}

std::unique_ptr<event_driver> make_event(const target& on, event_timing timing) {
  return std::make_unique<opencl_event>(milestone{&on, {}}, timing);
}

std::unique_ptr<queue_driver> wrap_queue(const target& on, cl_command_queue queue) {
  if (queue == nullptr) fail("cannot wrap a null queue for {}", on.name);
  on.require_own(query<cl_context>(clGetCommandQueueInfo, CL_QUEUE_CONTEXT, queue), "a queue");
  if (query<cl_device_id>(clGetCommandQueueInfo, CL_QUEUE_DEVICE, queue) != on.id)
    fail("cannot wrap a queue for {}: it belongs to another device", on.name);
  if ((query<cl_command_queue_properties>(clGetCommandQueueInfo, CL_QUEUE_PROPERTIES, queue) &
       CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0)
    fail("cannot wrap a queue for {}: it runs its commands out of order", on.name);
  on.check(clRetainCommandQueue(queue), "wrapping a queue");
  auto wrapped = std::make_unique<opencl_queue>(on, owned_queue{queue});
  wrapped->native();  // the program has the handle already
  return wrapped;
}

std::unique_ptr<event_driver> wrap_event(const target& on, cl_event event) {
  if (event == nullptr) fail("cannot wrap a null event for {}", on.name);
  on.require_own(query<cl_context>(clGetEventInfo, CL_EVENT_CONTEXT, event), "an event");
  // Waiting for a command that was never submitted would hang. A user event has no queue.
  if (auto* queue = query<cl_command_queue>(clGetEventInfo, CL_EVENT_COMMAND_QUEUE, event);
      queue != nullptr && !on.has_happened(event))
    on.check(clFlush(queue), "wrapping an event");
  on.check(clRetainEvent(event), "wrapping an event");
  return std::make_unique<opencl_event>(milestone{&on, owned_event{event}}, event_timing::off);
}

void add_work(queue_driver& on, const std::function<void(stream&)>& add) {
  static_cast<opencl_queue&>(on).add_work(add);
}

}  // namespace ferry::detail::opencl
