// What a thread of a GPU can ask and do, in one spelling for CUDA, HIP and SYCL. Only for files that their compilers
// build. A warp is warp_threads neighbours, which on AMD's GPUs may be half a wavefront.
#pragma once

#include <cstddef>
#include <cstdint>

#include <ferry/array/loops/grid.hpp>

// FERRY_DETAIL_GPU_ENTRY(threads[, blocks]) marks a function that launch_on_gpu starts: with at most so many threads in
// a block, and with registers that leave room for so many blocks on a multiprocessor.
#if defined(FERRY_DETAIL_SYCL_COMPILER)
#include <sycl/sycl.hpp>
#define FERRY_DETAIL_GPU_ENTRY(...)
#else
#define FERRY_DETAIL_GPU_ENTRY(...) __global__ __launch_bounds__(__VA_ARGS__)
#endif

namespace ferry::detail {
inline namespace FERRY_DETAIL_COMPILER {
namespace gpu_thread {

#if defined(FERRY_DETAIL_SYCL_COMPILER)

inline ::sycl::group<3> own_group() { return ::sycl::ext::oneapi::this_work_item::get_work_group<3>(); }

inline grid_size reversed(const auto& of) {
  return {static_cast<unsigned>(of[2]), static_cast<unsigned>(of[1]), static_cast<unsigned>(of[0])};
}

inline grid_size index() { return reversed(own_group().get_local_id()); }
inline grid_size block() { return reversed(own_group().get_group_id()); }
inline grid_size block_size() { return reversed(own_group().get_local_range()); }
inline grid_size blocks() { return reversed(own_group().get_group_range()); }

inline void barrier() { ::sycl::group_barrier(own_group()); }
inline void device_fence() { ::sycl::atomic_fence(::sycl::memory_order::acq_rel, ::sycl::memory_scope::device); }

template <class T, unsigned Count>
T* block_memory() {
  struct alignas(T) memory {
    unsigned char bytes[Count * sizeof(T)];
  };
  return reinterpret_cast<T*>(::sycl::ext::oneapi::group_local_memory_for_overwrite<memory>(own_group()).get());
}

/// Not by sub-groups: they may have any size, and Intel's runtime for CPUs gets their shuffles wrong between two loops.
template <unsigned Count>
void take_from_lane(unsigned (&words)[Count], unsigned lane) {
  constexpr unsigned batch = Count == 1 ? 1 : 2;
  unsigned* const shown = block_memory<unsigned, batch * block_threads>();
  const unsigned own = index().x, other = own - own % warp_threads + lane;
#pragma unroll 1
  for (unsigned first = 0; first < Count; first += batch) {
    barrier();
    for (unsigned i = 0; i < batch && first + i < Count; ++i) shown[i * block_threads + own] = words[first + i];
    barrier();
    for (unsigned i = 0; i < batch && first + i < Count; ++i) words[first + i] = shown[i * block_threads + other];
  }
}

inline std::uint64_t high_product(std::uint64_t a, std::uint64_t b) { return ::sycl::mul_hi(a, b); }

#else

__device__ inline grid_size index() { return {threadIdx.x, threadIdx.y, threadIdx.z}; }
__device__ inline grid_size block() { return {blockIdx.x, blockIdx.y, blockIdx.z}; }
__device__ inline grid_size block_size() { return {blockDim.x, blockDim.y, blockDim.z}; }
__device__ inline grid_size blocks() { return {gridDim.x, gridDim.y, gridDim.z}; }

__device__ inline void barrier() { __syncthreads(); }
__device__ inline void device_fence() { __threadfence(); }

/// Replaces the words by those of a lane of the same warp. All threads of the block must call it.
template <unsigned Count>
__device__ void take_from_lane(unsigned (&words)[Count], unsigned lane) {
#pragma unroll
  for (unsigned i = 0; i < Count; ++i) {
#if defined(__HIP__)
    words[i] = __shfl(words[i], static_cast<int>(lane), warp_threads);
#else
    words[i] = __shfl_sync(~0U, words[i], static_cast<int>(lane));
#endif
  }
}

/// Memory that the threads of a block share.
template <class T, unsigned Count>
__device__ T* block_memory() {
  alignas(T) __shared__ unsigned char bytes[Count * sizeof(T)];
  return reinterpret_cast<T*>(bytes);
}

__device__ inline std::uint64_t high_product(std::uint64_t a, std::uint64_t b) { return __umul64hi(a, b); }

#endif

}  // namespace gpu_thread
}  // namespace FERRY_DETAIL_COMPILER
}  // namespace ferry::detail
