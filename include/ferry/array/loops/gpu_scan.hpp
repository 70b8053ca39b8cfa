// parallel_scan on a GPU. Only for files that a GPU's compiler builds.
//
// Each warp totals its own stretch of indices, one block scans those totals, and each warp then scans its stretch. A
// scan in a single pass would combine in an order that depends on timing, so its rounding would not repeat.
#pragma once

#include <ferry/array/loops/gpu_combine.hpp>
#include <ferry/array/loops/gpu_launch.hpp>
#include <ferry/array/loops/results.hpp>

namespace ferry::detail {
inline namespace FERRY_DETAIL_COMPILER {

/// `start` and the values before this thread's, given the result of scan_warp.
template <class T, class Combine>
FERRY_DETAIL_DEVICE T before_this_lane(const T& start, const T& scanned, const Combine& combine) {
  const unsigned lane = gpu_thread::index().x % warp_threads;
  const T earlier = from_lane(scanned, lane - 1);
  return lane == 0 ? start : combine(start, earlier);
}

template <bool IsFinal, class T, class Combine, class Kernel>
FERRY_DETAIL_GPU_ENTRY(block_threads)
void scan_kernel(scan_loop<T, Combine, Kernel> loop, index_t per_warp, T* of_warps) {
  constexpr int batch = sizeof(T) <= 16 ? 4 : 1;
  const unsigned lane = gpu_thread::index().x % warp_threads;
  const unsigned warp = gpu_thread::block().x * block_warps + gpu_thread::index().x / warp_threads;
  const index_t end = (warp + 1) * per_warp < loop.count ? (warp + 1) * per_warp : loop.count;
  T running = IsFinal ? of_warps[warp] : loop.identity;

  for (index_t done = 0; done < per_warp; done += batch * warp_threads) {
    const index_t first = warp * per_warp + done;
    alignas(T) unsigned char memory[batch * sizeof(T)];
    T* terms = reinterpret_cast<T*>(memory);
#pragma unroll
    for (int step = 0; step < batch; ++step) {
      terms[step] = loop.identity;
      if (const index_t i = first + step * warp_threads + lane; i < end)
        loop.kernel(loop.first + i, terms[step], false);
    }
#pragma unroll
    for (int step = 0; step < batch; ++step) {
      const T scanned = scan_warp(terms[step], loop.combine);
      if constexpr (IsFinal) {
        const index_t i = first + step * warp_threads + lane;
        T value = before_this_lane(running, scanned, loop.combine);
        if (i < end) loop.kernel(loop.first + i, value, true);
        if (i < end && i == loop.count - 1 && loop.total != nullptr) *loop.total = value;
      }
      running = loop.combine(running, from_lane(scanned, warp_threads - 1));
    }
  }

  if (!IsFinal && lane == 0) of_warps[warp] = running;
  if (IsFinal && loop.count == 0 && gpu_thread::index().x == 0 && loop.total != nullptr) *loop.total = loop.identity;
}

/// Replaces each value by those before it. One block runs this.
template <class T, class Combine>
FERRY_DETAIL_GPU_ENTRY(block_threads)
void prefix_kernel(T* values, unsigned count, T identity, Combine combine) {
  const unsigned per_thread = (count + block_threads - 1) / block_threads;
  const unsigned first = gpu_thread::index().x * per_thread;
  const unsigned end = first + per_thread < count ? first + per_thread : count;
  T own = identity;
  for (unsigned i = first; i < end; ++i) own = combine(own, values[i]);

  const T scanned = scan_warp(own, combine);
  const T earlier_warps = combine_warps<block_warps>(identity, scanned, gpu_thread::index().x / warp_threads, combine);
  T running = before_this_lane(earlier_warps, scanned, combine);
  for (unsigned i = first; i < end; ++i) {
    const T next = combine(running, values[i]);
    values[i] = running;
    running = next;
  }
}

template <class T, class Combine, class Kernel>
void run_on_gpu(queue& on, std::string_view label, const scan_loop<T, Combine, Kernel>& loop) {
  const scan_grid grid = grid_for_scan(on, loop.count);
  const unsigned warps = grid.blocks * block_warps;
  T* of_warps = static_cast<T*>(workspace_of(on, warps * sizeof(T)).parts);
  launch_on_gpu<scan_kernel<false, T, Combine, Kernel>>(on, label, {{grid.blocks}}, loop, grid.per_warp, of_warps);
  launch_on_gpu<prefix_kernel<T, Combine>>(on, label, {}, of_warps, warps, loop.identity, loop.combine);
  launch_on_gpu<scan_kernel<true, T, Combine, Kernel>>(on, label, {{grid.blocks}}, loop, grid.per_warp, of_warps);
}

}  // namespace FERRY_DETAIL_COMPILER
}  // namespace ferry::detail
