// What the text of a portable program may use; docs/devices.md lists it.
#pragma once

#include <string_view>

namespace ferry::detail::prelude {

inline constexpr std::string_view common = R"(
typedef long index_t;
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;
typedef unsigned long uint64_t;

#define FERRY_KERNEL a_macro_cannot_declare_a_kernel
#define FERRY_STEP(v, dimension, i) ((i) * (v).stride[dimension])
#define FERRY_AT(v, i) ((v).of_rank_1[FERRY_STEP(v, 0, i)])
#define FERRY_AT2(v, i, j) ((v).of_rank_2[FERRY_STEP(v, 0, i) + FERRY_STEP(v, 1, j)])
#define FERRY_AT3(v, i, j, k) ((v).of_rank_3[FERRY_STEP(v, 0, i) + FERRY_STEP(v, 1, j) + FERRY_STEP(v, 2, k)])
)";

inline constexpr std::string_view cuda = R"(
#define FERRY_CUDA 1
)";

/// Some versions of hiprtc have their own types of these names.
inline constexpr std::string_view hip = R"(
#define FERRY_HIP 1
#define int64_t ferry_int64_t
#define uint64_t ferry_uint64_t
)";

inline constexpr std::string_view cuda_and_hip = R"(
#define FERRY_FUNCTION static __device__ inline
#define FERRY_GLOBAL
#define FERRY_LOCAL
#define FERRY_LOCAL_ARRAY __shared__
#define FERRY_RESTRICT __restrict__

extern __shared__ __align__(16) char ferry_local_memory[];

#define FERRY_ALONG(sizes, axis) ((axis) == 0 ? sizes.x : (axis) == 1 ? sizes.y : sizes.z)
__device__ inline index_t ferry_index_in_group(int axis) { return FERRY_ALONG(threadIdx, axis); }
__device__ inline index_t ferry_group(int axis) { return FERRY_ALONG(blockIdx, axis); }
__device__ inline index_t ferry_group_size(int axis) { return FERRY_ALONG(blockDim, axis); }
__device__ inline index_t ferry_groups(int axis) { return FERRY_ALONG(gridDim, axis); }
__device__ inline index_t ferry_index(int axis) {
  return ferry_group(axis) * ferry_group_size(axis) + ferry_index_in_group(axis);
}
#define ferry_barrier() __syncthreads()
#define ferry_atomic_add(address, value) atomicAdd(address, value)
)";

inline constexpr std::string_view opencl = R"(
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#define FERRY_OPENCL 1
#define FERRY_FUNCTION static inline
#define FERRY_GLOBAL __global
#define FERRY_LOCAL __local
#define FERRY_LOCAL_ARRAY __local
#define FERRY_RESTRICT restrict

#define ferry_index_in_group(axis) ((index_t)get_local_id(axis))
#define ferry_group(axis) ((index_t)get_group_id(axis))
#define ferry_group_size(axis) ((index_t)get_local_size(axis))
#define ferry_groups(axis) ((index_t)get_num_groups(axis))
#define ferry_index(axis) ((index_t)get_global_id(axis))
#define ferry_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define ferry_atomic_add(address, value) atomic_add(address, value)
)";

}  // namespace ferry::detail::prelude
