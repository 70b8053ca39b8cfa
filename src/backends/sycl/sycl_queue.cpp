#include "backends/sycl/sycl_queue.hpp"

#include "backends/strided_write.hpp"

namespace ferry::detail::sycl_backend {
namespace {

class sycl_event final : public event_driver {
 public:
  sycl_event(target& on, std::optional<marker> start) : at(std::move(start)), target_(on) {}

  bool done() override {
    return target_.watched([&] { return !at || at->has_ended(); });
  }
  void wait() override {
    target_.watched([&] {
      if (at) at->event.wait_and_throw();
      return true;
    });
  }
  double seconds_since(event_driver& start) override {
    return static_cast<double>(nanoseconds() - static_cast<sycl_event&>(start).nanoseconds()) / 1e9;
  }
  void* native() override { return &at.value().event; }

  std::optional<marker> at;

 private:
  [[nodiscard]] std::int64_t nanoseconds() const {
    return target_.checked("reading the time of an event, for which a wrapped queue needs enable_profiling,", [&] {
      return static_cast<std::int64_t>(
          at.value().event.get_profiling_info<::sycl::info::event_profiling::command_end>());
    });
  }

  target& target_;
};

/// Enqueues `write(word)` for each word.
struct launch_on {
  template <class Write>
  void operator()(std::uint64_t words, const Write& write) const {
    constexpr std::size_t group = 128;
    queue.parallel_for(::sycl::nd_range<1>{(words + group - 1) / group * group, group}, [=](::sycl::nd_item<1> item) {
      if (item.get_global_id(0) < words) write(item.get_global_id(0));
    });
  }

  ::sycl::queue& queue;
};

class sycl_queue final : public queue_driver {
 public:
  sycl_queue(target& on, marker_source& markers, ::sycl::queue queue)
      : target_(on), markers_(markers), queue_(std::move(queue)) {}

  void copy(const transfer& what) override {
    if (what.rank > 1) return copy_strided(what);
    target_.checked("a copy", [&] { queue_.memcpy(what.to, what.from, what.run()); });
  }
  void copy_strided(const transfer& what) override {
    target_.checked("a strided copy", [&] { write_strided(what, from_memory{}, 0, launch_on{queue_}); });
  }
  void fill(const transfer& where, const pattern& value) override {
    target_.checked("a fill", [&] {
      if (where.rank > 1 || !value.is_uniform())
        return write_strided(where, from_pattern{value}, value.size, launch_on{queue_});
      queue_.memset(where.to, std::to_integer<int>(value.bytes[0]), where.run());
    });
  }
  void call(void (*function)(void*), void* argument) override {
    target_.checked("enqueueing a host function", [&] {
      queue_.submit([&](::sycl::handler& commands) { commands.host_task([=] { function(argument); }); });
    });
  }
  void prefetch(const void* memory, std::size_t bytes, const device_description& to) override {
    // SYCL has a prefetch only to the queue's own device.
    if (to.backend == backend::sycl) target_.checked("a prefetch", [&] { queue_.prefetch(memory, bytes); });
  }
  void run(std::unique_ptr<host_work> /*work*/) override { fail("{} cannot run host code", target_.name); }

  void record(event_driver& event) override {
    static_cast<sycl_event&>(event).at = target_.checked("recording an event", [&] { return markers_.add(queue_); });
  }
  // Not by a barrier, which blocks its caller while the event waits behind a host task.
  void wait_for(event_driver& event) override {
    if (const std::optional<marker>& at = static_cast<sycl_event&>(event).at)
      target_.checked("waiting for an event", [&] { markers_.add(queue_, {at->event}); });
  }

  bool idle() override {
    return target_.watched([&] {
      const bool is_empty = queue_.ext_oneapi_empty();
      queue_.throw_asynchronous();  // afterwards, or the last command could fail in between
      return is_empty;
    });
  }
  void wait() override {
    target_.watched([&] {
      queue_.wait_and_throw();
      return true;
    });
  }
  void* native() override { return &queue_; }

 private:
  target& target_;
  marker_source& markers_;
  ::sycl::queue queue_;
};

}  // namespace

std::unique_ptr<queue_driver> make_queue(target& on, marker_source& markers, ::sycl::queue queue) {
  return std::make_unique<sycl_queue>(on, markers, std::move(queue));
}

std::unique_ptr<event_driver> make_event(target& on, std::optional<marker> at) {
  return std::make_unique<sycl_event>(on, std::move(at));
}

}  // namespace ferry::detail::sycl_backend
