// Launches on CUDA and HIP.
#pragma once

#include <cstddef>
#include <string_view>

#include <ferry/array/loops/grid.hpp>
#include <ferry/backends/launch_errors.hpp>

namespace ferry::detail {
inline namespace FERRY_DETAIL_COMPILER {

#if defined(__CUDACC__)
static const cuda_runtime_copy runtime_of_this_file{[] { cudaGetLastError(); }};
#endif

/// The values must have exactly the types of the entry's parameters.
template <auto Entry, class... Values>
void launch_on_gpu(queue& on, std::string_view label, const grid_shape& shape, const Values&... values) {
  void (*const entry)(Values...) = Entry;
  const auto native = [](grid_size of) { return dim3{of.x, of.y, of.z}; };
  const device_scope scope{on.device()};
  void* arguments[] = {const_cast<Values*>(&values)...};
  check_launch(
      on, label,
      FERRY_DETAIL_RUNTIME(LaunchKernel)(
          reinterpret_cast<const void*>(entry), native(shape.blocks), native(shape.threads), arguments,
          shape.scratch_bytes, static_cast<FERRY_DETAIL_RUNTIME(Stream_t)>(native_queue(this_compiler::target, on))));
}

/// Calls `body(scratch)`.
template <class Body>
__global__ void scratch_entry(Body body) {
  extern __shared__ __align__(scratch_alignment) std::byte block_scratch[];
  body(block_scratch);
}

template <class Body>
void launch_with_scratch(queue& on, std::string_view label, const grid_shape& shape, const Body& body) {
  launch_on_gpu<scratch_entry<Body>>(on, label, shape, body);
}

/// What launch_with_scratch allows, which it raises where `scratch_bytes` needs that and the device can.
template <class Body>
block_limits limits_with_scratch(queue& on, std::string_view label, [[maybe_unused]] std::size_t scratch_bytes) {
  const device_scope scope{on.device()};
  const auto* const entry = reinterpret_cast<const void*>(scratch_entry<Body>);
  FERRY_DETAIL_RUNTIME(FuncAttributes) limits;
  check_launch(on, label, FERRY_DETAIL_RUNTIME(FuncGetAttributes)(&limits, entry));
  const int ordinal = native_ordinal(this_compiler::target, on.device());
#if defined(__HIP__)
  int room = 0;
  check_launch(on, label, hipDeviceGetAttribute(&room, hipDeviceAttributeMaxSharedMemoryPerBlock, ordinal));
  room -= static_cast<int>(limits.sharedSizeBytes);
#else
  int room = limits.maxDynamicSharedSizeBytes;
  if (scratch_bytes > static_cast<std::size_t>(room)) {
    // Always raised to the same value, so threads that launch one kernel cannot lower it for each other.
    check_launch(on, label, cudaDeviceGetAttribute(&room, cudaDevAttrMaxSharedMemoryPerBlockOptin, ordinal));
    room -= static_cast<int>(limits.sharedSizeBytes);
    check_launch(on, label, cudaFuncSetAttribute(entry, cudaFuncAttributeMaxDynamicSharedMemorySize, room));
  }
#endif
  return {limits.maxThreadsPerBlock, static_cast<std::size_t>(room)};
}

}  // namespace FERRY_DETAIL_COMPILER
}  // namespace ferry::detail
