#include "backends/opencl/api.hpp"

#include "core/fail.hpp"

namespace ferry::detail::opencl {

std::string status_text(cl_int status) {
#define FERRY_NAMED(name) \
  case name: return #name;
  switch (status) {
    FERRY_NAMED(CL_BUILD_PROGRAM_FAILURE)
    FERRY_NAMED(CL_COMPILER_NOT_AVAILABLE)
    FERRY_NAMED(CL_DEVICE_NOT_AVAILABLE)
    FERRY_NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    FERRY_NAMED(CL_INVALID_ARG_SIZE)
    FERRY_NAMED(CL_INVALID_ARG_VALUE)
    FERRY_NAMED(CL_INVALID_BINARY)
    FERRY_NAMED(CL_INVALID_BUFFER_SIZE)
    FERRY_NAMED(CL_INVALID_BUILD_OPTIONS)
    FERRY_NAMED(CL_INVALID_COMMAND_QUEUE)
    FERRY_NAMED(CL_INVALID_CONTEXT)
    FERRY_NAMED(CL_INVALID_DEVICE)
    FERRY_NAMED(CL_INVALID_EVENT)
    FERRY_NAMED(CL_INVALID_EVENT_WAIT_LIST)
    FERRY_NAMED(CL_INVALID_GLOBAL_WORK_SIZE)
    FERRY_NAMED(CL_INVALID_KERNEL_ARGS)
    FERRY_NAMED(CL_INVALID_MEM_OBJECT)
    FERRY_NAMED(CL_INVALID_OPERATION)
    FERRY_NAMED(CL_INVALID_PROGRAM_EXECUTABLE)
    FERRY_NAMED(CL_INVALID_VALUE)
    FERRY_NAMED(CL_INVALID_WORK_GROUP_SIZE)
    FERRY_NAMED(CL_MAP_FAILURE)
    FERRY_NAMED(CL_MEM_COPY_OVERLAP)
    FERRY_NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE)
    FERRY_NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET)
    FERRY_NAMED(CL_OUT_OF_HOST_MEMORY)
    FERRY_NAMED(CL_OUT_OF_RESOURCES)
    FERRY_NAMED(CL_PROFILING_INFO_NOT_AVAILABLE)
    default: return fmt::format("OpenCL's status {}", status);
  }
#undef FERRY_NAMED
}

void check_query(cl_int status, cl_uint name) {
  if (status != CL_SUCCESS) fail("asking OpenCL for the property {:#x} failed: {}", name, status_text(status));
}

bool has_version(cl_device_id device, const std::string& version) {
  return query<std::string>(clGetDeviceInfo, CL_DEVICE_VERSION, device) >= "OpenCL " + version;
}

}  // namespace ferry::detail::opencl
