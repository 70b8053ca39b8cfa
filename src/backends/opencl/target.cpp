#include "backends/opencl/target.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <thread>

#include "core/fail.hpp"

namespace ferry::detail::opencl {
namespace {

constexpr cl_uint nvidia = 0x10DE;

}  // namespace

owned_context platform_context::make(const std::vector<cl_device_id>& devices) const {
  const std::array<cl_context_properties, 3> properties{CL_CONTEXT_PLATFORM,
                                                        reinterpret_cast<cl_context_properties>(id_), 0};
  cl_int status = CL_SUCCESS;
  owned_context made{clCreateContext(properties.data(), static_cast<cl_uint>(devices.size()), devices.data(), nullptr,
                                     nullptr, &status)};
  if (!made) {
    fail("creating a context on the OpenCL platform \"{}\" failed: {}",
         query<std::string>(clGetPlatformInfo, CL_PLATFORM_NAME, id_), status_text(status));
  }
  return made;
}

void platform_context::expect(cl_device_id device) {
  const std::scoped_lock lock{mutex_};
  if (std::ranges::count(expected_, device) == 0) expected_.push_back(device);
}

cl_context platform_context::get(cl_device_id device) {
  const std::scoped_lock lock{mutex_};
  const auto is_left_out = [&](cl_device_id each) {
    return apart_.contains(each) || (!context_ && !expected_.empty() && std::ranges::count(expected_, each) == 0);
  };
  if (is_left_out(device) || std::ranges::count(devices_, device) == 0) {
    if (!apart_.contains(device)) apart_.emplace(device, make({device}));
    return apart_.at(device).get();
  }
  if (!context_) {
    std::erase_if(devices_, is_left_out);
    context_ = make(devices_);
  }
  return context_.get();
}

bool platform_context::set(cl_context given) {
  const std::scoped_lock lock{mutex_};
  if (!context_ && apart_.empty()) {
    auto spanned = query<std::vector<cl_device_id>>(clGetContextInfo, CL_CONTEXT_DEVICES, given);
    if (const cl_int status = clRetainContext(given); status != CL_SUCCESS)
      fail("taking a reference to an OpenCL context failed: {}", status_text(status));
    context_.reset(given);
    devices_ = std::move(spanned);
  }
  return context_.get() == given;
}

target::target(std::shared_ptr<platform_context> context, cl_device_id device, int ordinal)
    : platform(std::move(context)),
      id(device),
      name(fmt::format("opencl:{}", ordinal)),
      may_wait_in_driver_(property<cl_uint>(CL_DEVICE_VENDOR_ID) != nvidia) {}

cl_context target::context() const {
  if (context_ == nullptr) context_ = platform->get(id);
  return context_;
}

bool target::has_extension(std::string_view extension) const {
  return fmt::format(" {} ", property<std::string>(CL_DEVICE_EXTENSIONS)).find(fmt::format(" {} ", extension)) !=
         std::string::npos;
}

void target::require_own(cl_context found, const char* what) const {
  if (found != context())
    fail("cannot wrap {} for {}: it belongs to another context; see opencl::context and opencl::use_context", what,
         name);
}

owned_queue target::make_queue(bool urgent) const {
  if (urgent && has_version(id, "2.0") && has_extension("cl_khr_priority_hints")) {
    const std::array<cl_queue_properties, 5> properties{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE,
                                                        CL_QUEUE_PRIORITY_KHR, CL_QUEUE_PRIORITY_HIGH_KHR, 0};
    return create<owned_queue>("creating a queue", clCreateCommandQueueWithProperties, context(), id,
                               properties.data());
  }
  return create<owned_queue>("creating a queue", clCreateCommandQueue, context(), id,
                             cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE});
}

void target::check(cl_int status, const char* doing) const {
  if (status == CL_SUCCESS) return;
  check_work(CL_SUCCESS);
  fail("{} failed on {}: {}", doing, name, status_text(status));
}

void target::check_work(cl_int status) const {
  if (cl_int none = CL_SUCCESS; status != CL_SUCCESS) fault_.compare_exchange_strong(none, status);
  if (fault_ != CL_SUCCESS) fail<device_fault>("{} has failed: {}", name, status_text(fault_));
}

bool target::has_happened(cl_event event) const {
  cl_int progress = CL_COMPLETE;
  check_work(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(progress), &progress, nullptr));
  if (progress < 0) check_work(progress);
  if (progress != CL_COMPLETE) return false;
  // A status does not promise that others see what the command wrote. A wait does, and here it returns at once.
  if (may_wait_in_driver_) check_work(clWaitForEvents(1, &event));
  return true;
}

void target::await(cl_event event) const {
  using namespace std::chrono_literals;
  using clock = std::chrono::steady_clock;
  for (const auto start = clock::now(); !has_happened(event);) {
    if (const clock::duration waited = clock::now() - start; waited < 200us) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::min<clock::duration>(waited / 32, 2ms));
    }
  }
}

}  // namespace ferry::detail::opencl
