#include "backends/gpu/gpu_queue.hpp"

#include "backends/gpu/checks.hpp"
#include "backends/gpu/host_memory.hpp"
#include "backends/gpu/strided_copy.hpp"
#include "core/fail.hpp"

namespace ferry::detail::gpu {
namespace {

// Every call is made in the device's context. Without one, the runtime would create a context on device 0.

class gpu_event final : public event_driver {
 public:
  gpu_event(int ordinal, event_timing timing) : ordinal_(ordinal) {
    const context_scope scope{ordinal_};
    check(cudaEventCreateWithFlags(&event_, timing == event_timing::on ? cudaEventDefault : cudaEventDisableTiming),
          ordinal_, "creating an event");
  }
  gpu_event(int ordinal, cudaEvent_t wrapped) : ordinal_(ordinal), event_(wrapped), owned_(false) {}
  gpu_event(const gpu_event&) = delete;
  gpu_event& operator=(const gpu_event&) = delete;
  ~gpu_event() override {
    if (owned_) release_in(ordinal_, [&] { return cudaEventDestroy(event_); });
  }

  bool done() override {
    const context_scope scope{ordinal_};
    return check_work(cudaEventQuery(event_), ordinal_);
  }
  void wait() override {
    const context_scope scope{ordinal_};
    check_work(cudaEventSynchronize(event_), ordinal_);
  }
  double seconds_since(event_driver& start) override {
    const context_scope scope{ordinal_};
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, handle(start), event_), ordinal_, "reading the time between events");
    return static_cast<double>(milliseconds) / 1000;
  }
  void* native() override { return event_; }

  static cudaEvent_t handle(event_driver& of) { return static_cast<cudaEvent_t>(of.native()); }

 private:
  int ordinal_;
  cudaEvent_t event_ = nullptr;
  bool owned_ = true;
};

class gpu_queue : public queue_driver {
 public:
  gpu_queue(int ordinal, queue_priority priority) : ordinal_(ordinal) {
    const context_scope scope{ordinal_};
    int lowest = 0;
    int highest = 0;
    check(cudaDeviceGetStreamPriorityRange(&lowest, &highest), ordinal_, "asking for stream priorities");
    check(cudaStreamCreateWithPriority(&stream_, cudaStreamNonBlocking,
                                       priority == queue_priority::high ? highest : lowest),
          ordinal_, "creating a stream");
  }
  gpu_queue(int ordinal, cudaStream_t wrapped) : ordinal_(ordinal), stream_(wrapped), owned_(false) {}
  gpu_queue(const gpu_queue&) = delete;
  gpu_queue& operator=(const gpu_queue&) = delete;
  ~gpu_queue() override {
    if (owned_) release_in(ordinal_, [&] { return cudaStreamDestroy(stream_); });
  }

  void copy(const transfer& what) override {
    const context_scope scope{ordinal_};
    if (what.rank == 1)
      return check(cudaMemcpyAsync(what.to, what.from, what.run(), cudaMemcpyDefault, stream_), ordinal_, "a copy");
    const transfer::axis& rows = what.axes[1];
    check(cudaMemcpy2DAsync(what.to, static_cast<std::size_t>(rows.to_stride), what.from,
                            static_cast<std::size_t>(rows.from_stride), what.run(),
                            static_cast<std::size_t>(rows.extent), cudaMemcpyDefault, stream_),
          ordinal_, "a pitched copy");
  }
  void copy_strided(const transfer& what) override {
    const context_scope scope{ordinal_};
    check(launch_strided_copy(what, stream_), ordinal_, "a strided copy");
  }
  void fill(const transfer& where, const pattern& value) override {
    const context_scope scope{ordinal_};
    if (where.rank > 1 || !value.is_uniform()) return check(launch_fill(where, value, stream_), ordinal_, "a fill");
    check(cudaMemsetAsync(where.to, std::to_integer<int>(value.bytes[0]), where.run(), stream_), ordinal_, "a fill");
  }
  void call(void (*function)(void*), void* argument) override {
    const context_scope scope{ordinal_};
    check(enqueue_function(stream_, function, argument), ordinal_, "enqueueing a host function");
  }
  void prefetch(const void* memory, std::size_t bytes, const device_description& to) override {
    prefetch_managed(ordinal_, memory, bytes, to, stream_);
  }
  void run(std::unique_ptr<host_work> /*work*/) override { fail("{} cannot run host code", name_of(ordinal_)); }

  void record(event_driver& event) override {
    const context_scope scope{ordinal_};
    check(cudaEventRecord(gpu_event::handle(event), stream_), ordinal_, "recording an event");
  }
  void wait_for(event_driver& event) override {
    const context_scope scope{ordinal_};
    check(cudaStreamWaitEvent(stream_, gpu_event::handle(event), 0), ordinal_, "waiting for an event");
  }

  bool idle() override {
    const context_scope scope{ordinal_};
    // Asking about a stream that is being captured would spoil the capture, and what it records does not run.
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    const cudaError_t status = cudaStreamIsCapturing(stream_, &capture);
    if ((!succeeded(status) && status == cudaErrorStreamCaptureImplicit) || capture != cudaStreamCaptureStatusNone)
      return true;
    return check_work(cudaStreamQuery(stream_), ordinal_);
  }
  void wait() override {
    const context_scope scope{ordinal_};
    check_work(cudaStreamSynchronize(stream_), ordinal_);
  }
  void* native() override { return stream_; }

 private:
  int ordinal_;
  cudaStream_t stream_ = nullptr;
  bool owned_ = true;
};

/// HIP cannot tell what a graph's linear copy touches, and does not always keep its order, so kernels make the copies.
class copying_by_kernels final : public gpu_queue {
 public:
  explicit copying_by_kernels(int ordinal) : gpu_queue(ordinal, queue_priority::normal), own_(ordinal) {}

  void copy(const transfer& what) override {
    const auto is_reached = [&](const void* address) {
      const auto found = locate(address);
      return found && (found->ordinal == own_ || found->kind != memory_kind::device);
    };
    is_reached(what.to) && is_reached(what.from) ? copy_strided(what) : gpu_queue::copy(what);
  }

 private:
  int own_;
};

}  // namespace

std::unique_ptr<queue_driver> make_stream_to_capture(int ordinal) {
  if (own_backend == backend::hip) return std::make_unique<copying_by_kernels>(ordinal);
  return make_stream(ordinal, queue_priority::normal);
}

std::unique_ptr<queue_driver> make_stream(int ordinal, queue_priority priority) {
  return std::make_unique<gpu_queue>(ordinal, priority);
}

std::unique_ptr<event_driver> make_event(int ordinal, event_timing timing) {
  return std::make_unique<gpu_event>(ordinal, timing);
}

std::unique_ptr<queue_driver> wrap_stream(int ordinal, cudaStream_t stream) {
  if (stream == cudaStreamPerThread)
    fail("cannot wrap {}StreamPerThread, which names another stream on each thread; create a stream",
         to_string(own_backend));
  const context_scope scope{ordinal};
  if (!belongs_to(ordinal, stream))
    fail("cannot wrap a stream for {}: it belongs to another device, or not to the primary context", name_of(ordinal));
  return std::make_unique<gpu_queue>(ordinal, stream);
}

void wait_for_default_streams(int ordinal) {
  for (cudaStream_t each : {cudaStream_t{}, cudaStreamPerThread})
    if (gpu_queue wrapped{ordinal, each}; !wrapped.idle()) wrapped.wait();
}

std::unique_ptr<event_driver> wrap_event(int ordinal, cudaEvent_t event) {
  if (event == nullptr) fail("cannot wrap a null event for {}", name_of(ordinal));
  return std::make_unique<gpu_event>(ordinal, event);
}

}  // namespace ferry::detail::gpu
