// Devices, queues, events, memory and copies from C.
#include <algorithm>

#include <ferry/array/deep_copy.hpp>
#include <ferry/device/copy.hpp>
#include <ferry/device/memory.hpp>

#include "c/handles.hpp"
#include "device/queue_state.hpp"

struct ferry_event_s {
  ferry::event event;
};

struct ferry_buffer_s {
  ferry::buffer memory;
};

namespace ferry::c {
namespace {

const event& event_of(ferry_event handle) { return required(handle, "the event").event; }

void copy_views(queue* on, const ferry_view* to, const ferry_view* from) {
  const detail::labelled_view destination{erase(to, "the destination"), {}}, source{erase(from, "the source"), {}};
  require_same_type(*to, from->element_size, from->number);
  const bool is_empty = std::count(from->extents, from->extents + from->rank, 0) != 0;
  for (int d = 0; d < from->rank && !is_empty; ++d)
    if (from->extents[d] > 1 && from->strides[d] == 0) fail("the source has no stride in dimension {}", d);
  detail::copy_elements(on, destination, source);
}

void fill_view(queue* on, const ferry_view* to, const void* value) {
  detail::fill_elements(on, erase(to, "the destination"), &required(static_cast<const char*>(value), "the value"));
}

}  // namespace
}  // namespace ferry::c

using namespace ferry::c;  // NOLINT(google-build-using-namespace)

ferry_status ferry_host(ferry_device* result) {
  return produce(result, [] { return handle_of(ferry::host()); });
}

ferry_status ferry_device_count(size_t* result) {
  return produce(result, [] { return ferry::devices().size(); });
}

ferry_status ferry_device_at(size_t position, ferry_device* result) {
  return produce(result, [&] {
    const std::vector<ferry::device> all = ferry::devices();
    if (position >= all.size())
      fail("there is no device at position {}: FERRY_DEVICES selects {}", position, all.size());
    return handle_of(all[position]);
  });
}

ferry_status ferry_device_describe(ferry_device device, ferry_device_info* result) {
  return produce(result, [&] {
    const ferry::device& of = device_of(device);
    const ferry::device_statistics done = of.statistics();
    return ferry_device_info{of.name().c_str(),
                             of.model().c_str(),
                             to_string(of.backend()).data(),  // NOLINT(*-stringview-data-usage): it is a literal
                             of.memory(),
                             of.memory_limit(),
                             of.compute_units(),
                             done.tasks,
                             done.bytes_in,
                             done.bytes_out,
                             done.evictions};
  });
}

ferry_status ferry_queue_create(ferry_device device, ferry_priority priority, ferry_queue* result) {
  return produce(result, [&] {
    const auto level = choice<ferry::queue_priority>(priority, FERRY_PRIORITY_HIGH, "the priority");
    return handle_of(*new ferry::queue{device_of(device), level});
  });
}

void ferry_queue_destroy(ferry_queue queue) { delete reinterpret_cast<ferry::queue*>(queue); }

ferry_status ferry_queue_device(ferry_queue queue, ferry_device* result) {
  return produce(result, [&] { return handle_of(queue_of(queue).device()); });
}

ferry_status ferry_queue_wait(ferry_queue queue) {
  return guarded([&] { queue_of(queue).wait(); });
}

ferry_status ferry_queue_idle(ferry_queue queue, int* result) {
  return produce(result, [&] { return queue_of(queue).idle() ? 1 : 0; });
}

ferry_status ferry_queue_record(ferry_queue queue, int is_timed, ferry_event* result) {
  using enum ferry::event_timing;
  return produce(result, [&] { return new ferry_event_s{queue_of(queue).record(is_timed != 0 ? on : off)}; });
}

ferry_status ferry_queue_wait_for(ferry_queue queue, ferry_event event) {
  return guarded([&] { queue_of(queue).wait_for(event_of(event)); });
}

ferry_status ferry_queue_call(ferry_queue queue, int (*function)(void* context), void* context) {
  return guarded([&] {
    required(function, "the function");
    queue_of(queue).call([=] { call_back([&] { return function(context); }); });
  });
}

ferry_status ferry_queue_native(ferry_queue queue, void** result) {
  return produce(result, [&] {
    const ferry::queue& of = queue_of(queue);
    if (of.device().backend() == ferry::backend::sycl) fail("a queue of SYCL has no handle for C");
    return of.state().driver->native();
  });
}

void ferry_event_destroy(ferry_event event) { delete event; }

ferry_status ferry_event_done(ferry_event event, int* result) {
  return produce(result, [&] { return event_of(event).done() ? 1 : 0; });
}

ferry_status ferry_event_wait(ferry_event event) {
  return guarded([&] { event_of(event).wait(); });
}

ferry_status ferry_event_seconds_since(ferry_event event, ferry_event start, double* result) {
  return produce(result, [&] { return event_of(event).seconds_since(event_of(start)); });
}

ferry_status ferry_buffer_create(ferry_device device, size_t bytes, ferry_memory_kind kind, ferry_buffer* result) {
  return produce(result, [&] {
    return new ferry_buffer_s{
        {device_of(device), bytes, choice<ferry::memory_kind>(kind, FERRY_MEMORY_SHARED, "the kind of memory")}};
  });
}

void ferry_buffer_destroy(ferry_buffer buffer) { delete buffer; }

ferry_status ferry_buffer_data(ferry_buffer buffer, void** result) {
  return produce(result, [&] { return required(buffer, "the buffer").memory.data(); });
}

ferry_status ferry_location_of(const void* address, ferry_device* device, ferry_memory_kind* kind) {
  return produce(device, [&] {
    const ferry::memory_location found = ferry::location_of(address);
    ferry_device owner = handle_of(found.device);
    required(kind, "the place for the kind") = static_cast<ferry_memory_kind>(found.kind);
    return owner;
  });
}

ferry_status ferry_copy(ferry_queue queue, const ferry_view* to, const ferry_view* from) {
  return guarded([&] { copy_views(&queue_of(queue), to, from); });
}

ferry_status ferry_fill(ferry_queue queue, const ferry_view* to, const void* value) {
  return guarded([&] { fill_view(&queue_of(queue), to, value); });
}

ferry_status ferry_deep_copy(const ferry_view* to, const ferry_view* from) {
  return guarded([&] { copy_views(nullptr, to, from); });
}

ferry_status ferry_deep_fill(const ferry_view* to, const void* value) {
  return guarded([&] { fill_view(nullptr, to, value); });
}
