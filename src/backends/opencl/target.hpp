#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "backends/opencl/api.hpp"

namespace ferry::detail::opencl {

/// The context of a platform, which is made at first use. It spans only the expected devices, if there are any, since
/// the others may belong to other ranks. One of those that is used after all gets its own. Any thread may use it.
class platform_context {
 public:
  platform_context(cl_platform_id id, std::vector<cl_device_id> devices) : id_(id), devices_(std::move(devices)) {}

  [[nodiscard]] cl_platform_id platform() const { return id_; }
  void expect(cl_device_id device);
  cl_context get(cl_device_id device);
  /// False if there is another already. Devices that the given one lacks get their own.
  [[nodiscard]] bool set(cl_context given);

 private:
  [[nodiscard]] owned_context make(const std::vector<cl_device_id>& devices) const;

  cl_platform_id id_;
  std::mutex mutex_;
  std::vector<cl_device_id> devices_;  ///< that the context spans, or may yet
  std::vector<cl_device_id> expected_;
  owned_context context_;
  std::map<cl_device_id, owned_context> apart_;
};

/// One device, and the checks of calls on it. Any thread may use it, and it is never destroyed.
class target {
 public:
  target(std::shared_ptr<platform_context> context, cl_device_id device, int ordinal);

  template <class Result>
  [[nodiscard]] Result property(cl_device_info which) const {
    return query<Result>(clGetDeviceInfo, which, id);
  }
  [[nodiscard]] bool has_extension(std::string_view extension) const;
  [[nodiscard]] bool is_cpu() const { return (property<cl_device_type>(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0; }
  [[nodiscard]] cl_context context() const;
  /// Throws unless something of the program's that is to be wrapped belongs to that context.
  void require_own(cl_context found, const char* what) const;
  /// In order, and with timing.
  [[nodiscard]] owned_queue make_queue(bool urgent) const;

  /// Throws device_fault if the device has failed, and another error for any other failure.
  void check(cl_int status, const char* doing) const;
  /// For calls that report on earlier work: any failure of theirs is a fault, and so is every call after one.
  void check_work(cl_int status) const;

  /// Makes a call that returns a handle and takes the address of its status last.
  template <class Owner>
  Owner create(const char* doing, auto call, auto... arguments) const {
    cl_int status = CL_SUCCESS;
    Owner made{call(arguments..., &status)};
    check(status, doing);
    return made;
  }

  /// Both are about an event of this device's work that has been flushed, and check that work. Once it has happened,
  /// the host and all queues see what it wrote.
  [[nodiscard]] bool has_happened(cl_event event) const;
  void await(cl_event event) const;

  const std::shared_ptr<platform_context> platform;
  _cl_device_id* const id;
  const std::string name;

 private:
  /// NVIDIA's clWaitForEvents keeps a core busy, and takes a lock that stops other threads from using the event's
  /// queue.
  const bool may_wait_in_driver_;
  mutable std::atomic<cl_context> context_ = nullptr;
  mutable std::atomic<cl_int> fault_ = CL_SUCCESS;
};

}  // namespace ferry::detail::opencl
