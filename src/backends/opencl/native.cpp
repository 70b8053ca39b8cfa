// The part of the OpenCL back end that is in the library itself, since it needs nothing of OpenCL's.
#include "backends/opencl/native.hpp"

#include "backends/registry.hpp"
#include "core/fail.hpp"
#include "device/device_state.hpp"
#include "device/location.hpp"

namespace ferry::opencl {
namespace {

detail::opencl_device_driver& driver_of(const detail::device_state& device) {
  if (device.backend() != backend::opencl) detail::fail("{} is not an OpenCL device", device.name());
  return static_cast<detail::opencl_device_driver&>(device.driver());
}

}  // namespace

_cl_device_id* device_id(const device& of) { return driver_of(of.state()).id(); }

_cl_context* context(const device& of) {
  return static_cast<_cl_context*>(detail::native_context(backend::opencl, of));
}

_cl_command_queue* command_queue(const queue& of) {
  driver_of(of.device().state());
  return static_cast<_cl_command_queue*>(detail::native_queue(backend::opencl, of));
}

_cl_event* event(const ferry::event& of) { return static_cast<_cl_event*>(detail::native_event(backend::opencl, of)); }

buffer_position buffer_of(const void* address) {
  const detail::location where = detail::locate(address);
  if (where.on_host() || where.owner->backend() != backend::opencl)
    detail::fail("the address {} has no OpenCL buffer: it is in memory of {}", address, where.holder().name());
  return driver_of(*where.owner).buffer_of(address);
}

device device_of(_cl_device_id* id) {
  for (const device& each : detail::vendor_devices(backend::opencl))
    if (device_id(each) == id) return each;
  detail::fail("no OpenCL device that Ferry knows has the handle {}", static_cast<void*>(id));
}

void use_context(const device& on, _cl_context* context) { driver_of(on.state()).use_context(context); }

queue wrap(const device& on, _cl_command_queue* queue) { return detail::wrap_queue(backend::opencl, on, queue); }

ferry::event wrap_event(const device& on, _cl_event* event) { return detail::wrap_event(backend::opencl, on, event); }

wrapped_buffer::wrapped_buffer(const device& on, _cl_mem* buffer) : device_(on) {
  const std::span<std::byte> memory = driver_of(on.state()).wrap_buffer(buffer);
  data_ = memory.data();
  size_ = memory.size();
  detail::remember_location(data_, size_, {&on.state()});
}

wrapped_buffer& wrapped_buffer::operator=(wrapped_buffer&& other) noexcept {
  wrapped_buffer taken{std::move(other)};
  std::swap(device_, taken.device_);
  std::swap(data_, taken.data_);
  std::swap(size_, taken.size_);
  return *this;
}

wrapped_buffer::~wrapped_buffer() {
  if (data_ == nullptr) return;
  detail::forget_location(data_);
  driver_of(device_.state()).unwrap_buffer(data_);
}

}  // namespace ferry::opencl
