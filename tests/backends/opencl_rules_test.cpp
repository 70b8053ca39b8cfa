// Rules of OpenCL that the tested drivers do not enforce. The functions here stand between Ferry and the loader.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <atomic>

#include <ferry/ferry.hpp>

#include "support/backends.hpp"
#include "support/errors.hpp"

namespace {

std::atomic<cl_event> last_awaited = nullptr;
std::atomic<bool> last_build_had_flags = true;
std::atomic<bool> migrations_fail = false;

template <class Function>
Function* of_loader(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  last_awaited = events[0];
  return of_loader<decltype(clWaitForEvents)>("clWaitForEvents")(count, events);
}

extern "C" [[gnu::visibility("default")]] cl_int clBuildProgram(cl_program program, cl_uint count,
                                                                const cl_device_id* devices, const char* flags,
                                                                void (*notify)(cl_program, void*), void* argument) {
  last_build_had_flags = flags != nullptr;
  return of_loader<decltype(clBuildProgram)>("clBuildProgram")(program, count, devices, flags, notify, argument);
}

extern "C" [[gnu::visibility("default")]] cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count,
                                                                            const cl_mem* buffers,
                                                                            cl_mem_migration_flags flags, cl_uint waits,
                                                                            const cl_event* awaited, cl_event* event) {
  if (!migrations_fail) {
    return of_loader<decltype(clEnqueueMigrateMemObjects)>("clEnqueueMigrateMemObjects")(queue, count, buffers, flags,
                                                                                         waits, awaited, event);
  }
  if (event == nullptr) return CL_SUCCESS;
  cl_context context = nullptr;  // NOLINTNEXTLINE(bugprone-sizeof-expression)
  clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), static_cast<void*>(&context), nullptr);
  *event = clCreateUserEvent(context, nullptr);
  return clSetUserEventStatus(*event, CL_MEM_OBJECT_ALLOCATION_FAILURE);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

namespace ferry::test {
namespace {

TEST(opencl_rules, work_has_ended_only_after_a_synchronisation_point_except_on_nvidia) {
  const device on = opencl_device();
  cl_uint vendor = 0;
  ASSERT_EQ(clGetDeviceInfo(opencl::device_id(on), CL_DEVICE_VENDOR_ID, sizeof(vendor), &vendor, nullptr), CL_SUCCESS);
  const buffer memory{on, sizeof(int)};
  queue filling{on};
  fill(filling, view<int>(memory.data<int>(), {1}), 1);
  const event filled = filling.record();
  last_awaited = nullptr;
  filled.wait();
  EXPECT_EQ(last_awaited == opencl::event(filled), vendor != 0x10DE);
}

TEST(opencl_rules, a_binary_is_built_with_the_flags_that_made_it) {
  program{"FERRY_KERNEL void halve(FERRY_GLOBAL float* x) { *x /= 2; }", {.flags = {"-cl-mad-enable"}}}.build(
      opencl_device());
  EXPECT_FALSE(last_build_had_flags);
}

TEST(opencl_rules, an_allocation_that_fails_only_in_its_event_is_refused_and_loses_no_device) {
  const device on = opencl_device();
  on.trim();
  migrations_fail = true;
  EXPECT_THAT([&] { buffer(on, 4096); }, fails_with<out_of_memory>("cannot allocate", on.name()));
  migrations_fail = false;
  EXPECT_NO_THROW(buffer(on, 4096));
}

}  // namespace
}  // namespace ferry::test
