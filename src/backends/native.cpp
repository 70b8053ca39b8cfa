#include <ferry/backends/native.hpp>

#include <map>
#include <mutex>

#include "core/fail.hpp"
#include "device/capture_watch.hpp"
#include "device/device_state.hpp"
#include "device/queue_state.hpp"

namespace ferry::detail {
namespace {

struct runtime_copies {
  std::mutex mutex;
  std::map<const cuda_runtime_copy*, void (*)()> clearers;
};

runtime_copies& known_runtime_copies() {
  static auto* const only = new runtime_copies;
  return *only;
}

struct vendor_words {
  const char *article, *name, *queue;
};

vendor_words words_of(backend kind) {
  switch (kind) {
    case backend::cuda: return {"a", "CUDA", "stream"};
    case backend::hip: return {"a", "HIP", "stream"};
    case backend::sycl: return {"a", "SYCL", "queue"};
    case backend::opencl: return {"an", "OpenCL", "queue"};
    case backend::host:
    case backend::emulated: break;
  }
  return {"a", "built-in", "queue"};
}

}  // namespace

cuda_runtime_copy::cuda_runtime_copy(void (*clear_last_error)()) {
  const std::scoped_lock lock{known_runtime_copies().mutex};
  known_runtime_copies().clearers.emplace(this, clear_last_error);
}

cuda_runtime_copy::~cuda_runtime_copy() {
  const std::scoped_lock lock{known_runtime_copies().mutex};
  known_runtime_copies().clearers.erase(this);
}

void cuda_runtime_copy::clear_last_errors() {
  const std::scoped_lock lock{known_runtime_copies().mutex};
  for (const auto& [copy, clear] : known_runtime_copies().clearers) clear();
}

int native_ordinal(backend kind, const device& of) {
  if (of.backend() != kind) fail("{} is not {} {} device", of.name(), words_of(kind).article, words_of(kind).name);
  return of.state().description().ordinal;
}

void* native_context(backend kind, const device& of) {
  native_ordinal(kind, of);
  return of.state().driver().native();
}

void* native_queue(backend kind, const queue& of) {
  if (of.device().backend() != kind)
    fail("a queue of {} has no {} {}", of.device().name(), words_of(kind).name, words_of(kind).queue);
  return of.state().driver->native();
}

void* native_event(backend kind, const event& of) {
  if (of.state() == nullptr || of.state()->backend != kind)
    fail("an event that was not recorded on {0} {1} device has no {1} event", words_of(kind).article,
         words_of(kind).name);
  return of.state()->driver->native();
}

queue wrap_queue(backend kind, const device& on, void* native) {
  native_ordinal(kind, on);
  refuse_in_capture("make a queue");
  return queue{std::make_unique<queue_state>(on, on.state().driver().wrap_queue(native), queue_state::origin::wrapped)};
}

event wrap_event(backend kind, const device& on, void* native) {
  native_ordinal(kind, on);
  return event{std::make_shared<event_state>(on, on.state().driver().wrap_event(native), event_timing::off)};
}

void throw_launch_failure(const queue& on, std::string_view label, const char* cause) {
  fail("a kernel of \"{}\" could not be launched on {}: {}", label, on.device().name(), cause);
}

void throw_library_failure(const queue& on, const char* library, int status) {
  fail("a handle of {} could not be made on {}: its status is {}", library, on.device().name(), status);
}

}  // namespace ferry::detail
