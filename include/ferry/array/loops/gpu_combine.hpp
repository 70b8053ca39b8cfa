// Combines a value from each thread of a warp or a block, in the order of the threads. The whole block takes part.
// Only for files that a GPU's compiler builds.
#pragma once

#include <ferry/array/loops/gpu_thread.hpp>

namespace ferry::detail {
inline namespace FERRY_DETAIL_COMPILER {

/// The value that another thread of the warp has. Lanes wrap around.
template <class T>
FERRY_DETAIL_DEVICE T from_lane(T value, unsigned lane) {
  constexpr unsigned count = (sizeof(T) + 3) / 4;
  unsigned words[count] = {};
  __builtin_memcpy(words, &value, sizeof(T));
  gpu_thread::take_from_lane(words, lane % warp_threads);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

/// Each thread gets the values up to its own.
template <class T, class Combine>
FERRY_DETAIL_DEVICE T scan_warp(T value, const Combine& combine) {
  const unsigned lane = gpu_thread::index().x % warp_threads;
#if !defined(FERRY_DETAIL_SYCL_COMPILER)
#pragma unroll
#endif
  for (unsigned distance = 1; distance < warp_threads; distance *= 2) {
    const T earlier = from_lane(value, lane - distance);
    if (lane >= distance) value = combine(earlier, value);
  }
  return value;
}

/// Each thread gets `start` and the values of the first `warps` warps, of a block that has at most MostWarps.
template <unsigned MostWarps, class T, class Combine>
FERRY_DETAIL_DEVICE T combine_warps(T start, const T& scanned, unsigned warps, const Combine& combine) {
  T* totals = gpu_thread::block_memory<T, MostWarps>();
  gpu_thread::barrier();  // an earlier call may still be reading
  if (gpu_thread::index().x % warp_threads == warp_threads - 1) totals[gpu_thread::index().x / warp_threads] = scanned;
  gpu_thread::barrier();
  for (unsigned warp = 0; warp < warps; ++warp) start = combine(start, totals[warp]);
  return start;
}

/// Each thread gets the values of all.
template <unsigned MostWarps, class T, class Combine>
FERRY_DETAIL_DEVICE T reduce_block(const T& value, const T& identity, const Combine& combine) {
  return combine_warps<MostWarps>(identity, scan_warp(value, combine), gpu_thread::block_size().x / warp_threads,
                                  combine);
}

}  // namespace FERRY_DETAIL_COMPILER
}  // namespace ferry::detail
