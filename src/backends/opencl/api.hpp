// OpenCL's API, with owners for its handles. Only calls of version 1.2 are made, unless a device says that it has more.
#pragma once

#define CL_TARGET_OPENCL_VERSION 200
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <memory>
#include <string>
#include <type_traits>
#include <vector>

namespace ferry::detail::opencl {

template <auto Release>
struct releaser {
  void operator()(auto* handle) const { Release(handle); }
};

using owned_buffer = std::unique_ptr<_cl_mem, releaser<clReleaseMemObject>>;
using owned_context = std::unique_ptr<_cl_context, releaser<clReleaseContext>>;
using owned_event = std::unique_ptr<_cl_event, releaser<clReleaseEvent>>;
using owned_kernel = std::unique_ptr<_cl_kernel, releaser<clReleaseKernel>>;
using owned_program = std::unique_ptr<_cl_program, releaser<clReleaseProgram>>;
using owned_queue = std::unique_ptr<_cl_command_queue, releaser<clReleaseCommandQueue>>;
using shared_event = std::shared_ptr<_cl_event>;

/// The name of a status, as in OpenCL's headers.
std::string status_text(cl_int status);

void check_query(cl_int status, cl_uint name);

/// The answer of a clGet...Info call, whose first arguments are `subject`.
template <class Result>
Result query(auto get, cl_uint name, auto... subject) {
  if constexpr (std::is_scalar_v<Result>) {
    Result value{};
    check_query(get(subject..., name, sizeof(Result), &value, nullptr), name);  // NOLINT(bugprone-sizeof-expression)
    return value;
  } else {
    std::size_t bytes = 0;
    check_query(get(subject..., name, 0, nullptr, &bytes), name);
    Result values(bytes / sizeof(typename Result::value_type), {});  // NOLINT(bugprone-sizeof-expression)
    if (bytes != 0) check_query(get(subject..., name, bytes, values.data(), nullptr), name);
    if constexpr (std::is_same_v<Result, std::string>) values.resize(std::char_traits<char>::length(values.c_str()));
    return values;
  }
}

/// Whether the device has at least a version such as "1.2".
bool has_version(cl_device_id device, const std::string& version);

}  // namespace ferry::detail::opencl
