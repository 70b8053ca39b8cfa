// The SYCL objects behind Ferry's, and Ferry's around the program's own.
#pragma once

#include <ferry/backends/sycl/handles.hpp>

namespace ferry::sycl {

/// Each throws if its argument belongs to another back end.
inline ::sycl::device device(const ferry::device& of) {
  return static_cast<detail::sycl_target*>(detail::native_context(backend::sycl, of))->device;
}
inline ::sycl::context context(const ferry::device& of) {
  return static_cast<detail::sycl_target*>(detail::native_context(backend::sycl, of))->context;
}
inline ::sycl::queue queue(const ferry::queue& of) { return detail::sycl_queue_of(of); }
inline ::sycl::event event(const ferry::event& of) {
  return *static_cast<::sycl::event*>(detail::native_event(backend::sycl, of));
}

/// The device of the queue, in the queue's context, whether or not FERRY_DEVICES selects it. From then on Ferry
/// recognises that device's memory in that context. The default contexts are known without this.
inline ferry::device device_of(const ::sycl::queue& queue) {
  const detail::sycl_target wanted{queue.get_device(), queue.get_context()};
  return detail::vendor_device_with(backend::sycl, &wanted);
}

/// The queue must be in order, and its device is device_of(queue). Destroying the result does not wait, unless it has
/// called the host, or has run a reduction or a scan.
inline ferry::queue wrap(::sycl::queue queue) { return detail::wrap_queue(backend::sycl, device_of(queue), &queue); }
inline ferry::event wrap_event(const ferry::device& on, ::sycl::event event) {
  return detail::wrap_event(backend::sycl, on, &event);
}

}  // namespace ferry::sycl
