// parallel_reduce on a GPU. Only for files that a GPU's compiler builds.
#pragma once

#include <ferry/array/atomics.hpp>
#include <ferry/array/loops/gpu_combine.hpp>
#include <ferry/array/loops/gpu_launch.hpp>
#include <ferry/array/loops/results.hpp>

namespace ferry::detail {
inline namespace FERRY_DETAIL_COMPILER {

/// Calls `visit(i)` from `first` in steps, several at a time, so that their loads are in flight together.
template <class Visit>
FERRY_DETAIL_DEVICE void in_batches(index_t first, index_t end, index_t step, const Visit& visit) {
  constexpr int batch = 8;
#pragma unroll 1
  for (; first + (batch - 1) * step < end; first += batch * step) {
#pragma unroll
    for (int i = 0; i < batch; ++i) visit(first + i * step);
  }
#pragma unroll 1
  for (; first < end; first += step) visit(first);
}

/// A thread walks down its columns, so what a kernel reads for a column stays in a register.
template <class Nest, class T, class Combine, class Kernel>
FERRY_DETAIL_DEVICE T reduce_own_indices(const reduce_loop<Nest, T, Combine, Kernel>& loop, const nest_rows<Nest>& rows,
                                         const loop_grid& grid) {
  const index_t columns = rows.count == 0 ? 0 : loop.nest.levels[0].size();
  T part = loop.identity;
  const auto visit = [&](index_t column, index_t row) {
    Nest::call(loop.kernel, rows.at(loop.nest, column, row), part);
  };
  if constexpr (Nest::rank == 1) {
    in_batches(gpu_thread::block().x * block_threads + gpu_thread::index().x, columns,
               gpu_thread::blocks().x * block_threads, [&](index_t column) { visit(column, 0); });
  } else if (const unsigned y = gpu_thread::index().x / grid.width; y < grid.height) {
    const unsigned x = gpu_thread::index().x % grid.width;
    for (index_t column = gpu_thread::block().x * grid.width + x; column < columns;
         column += gpu_thread::blocks().x * grid.width)
      in_batches(gpu_thread::block().y * grid.height + y, rows.count, gpu_thread::blocks().y * grid.height,
                 [&](index_t row) { visit(column, row); });
  }
  return part;
}

/// The block that ends last combines the parts of all, in an order that does not depend on which block that is.
template <class Nest, class T, class Combine, class Kernel>
FERRY_DETAIL_GPU_ENTRY(block_threads, sizeof(T) <= 64 ? resident_reduction_blocks : 1)
void reduce_kernel(reduce_loop<Nest, T, Combine, Kernel> loop, nest_rows<Nest> rows, loop_grid grid,
                   loop_workspace workspace) {
  const unsigned blocks = gpu_thread::blocks().x * gpu_thread::blocks().y;
  T* parts = static_cast<T*>(workspace.parts);
  T part = reduce_block<block_warps>(reduce_own_indices(loop, rows, grid), loop.identity, loop.combine);

  if (blocks > 1) {
    unsigned& earlier = *gpu_thread::block_memory<unsigned, 1>();
    if (gpu_thread::index().x == 0) {
      parts[gpu_thread::block().y * gpu_thread::blocks().x + gpu_thread::block().x] = part;
      gpu_thread::device_fence();
      earlier = ferry::atomic_add(*workspace.arrivals, 1);
      gpu_thread::device_fence();
      if (earlier == blocks - 1) *workspace.arrivals = 0;
    }
    gpu_thread::barrier();
    if (earlier != blocks - 1) return;
    part = loop.identity;
#pragma unroll 4
    for (unsigned block = gpu_thread::index().x; block < blocks; block += block_threads)
      part = loop.combine(part, parts[block]);
    part = reduce_block<block_warps>(part, loop.identity, loop.combine);
  }
  if (gpu_thread::index().x == 0) *loop.result = part;
}

template <class Nest, class T, class Combine, class Kernel>
void run_on_gpu(queue& on, std::string_view label, const reduce_loop<Nest, T, Combine, Kernel>& loop) {
  const nest_rows<Nest> rows{loop.nest};
  const loop_grid grid = grid_for_reduction(on, loop.nest.levels[0].size(), rows.count);
  launch_on_gpu<reduce_kernel<Nest, T, Combine, Kernel>>(on, label, {{grid.across, grid.down}}, loop, rows, grid,
                                                         workspace_of(on, grid.across * grid.down * sizeof(T)));
}

}  // namespace FERRY_DETAIL_COMPILER
}  // namespace ferry::detail
