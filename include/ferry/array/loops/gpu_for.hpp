// parallel_for on CUDA and HIP. Only for files that their compilers build.
#pragma once

#include <ferry/array/loops/gpu_launch.hpp>

namespace ferry::detail {
inline namespace FERRY_DETAIL_COMPILER {

template <class Nest, class Kernel>
FERRY_DETAIL_GPU_ENTRY(block_threads)
void for_kernel(for_loop<Nest, Kernel> loop, index_t columns, nest_rows<Nest> rows, unsigned tiles) {
  const auto visit = [&](index_t column, index_t row) {
    if (column < columns && (Nest::rank == 1 || row < rows.count))
      Nest::call(loop.kernel, rows.at(loop.nest, column, row));
  };
  if constexpr (Nest::rank == 1) {
    const index_t column = index_t{gpu_thread::block().x} * (tiles * block_threads) + gpu_thread::index().x;
    visit(column, 0);
    if (tiles == 2) visit(column + block_threads, 0);
  } else {
    const index_t column = index_t{gpu_thread::block().x} * gpu_thread::block_size().x + gpu_thread::index().x;
    const index_t row = index_t{gpu_thread::block().z * gpu_thread::blocks().y + gpu_thread::block().y} *
                            (tiles * gpu_thread::block_size().y) +
                        gpu_thread::index().y;
    visit(column, row);
    if (tiles == 2) visit(column, row + gpu_thread::block_size().y);
  }
}

template <class Nest, class Kernel>
void run_on_gpu(queue& on, std::string_view label, const for_loop<Nest, Kernel>& loop) {
  const nest_rows<Nest> rows{loop.nest};
  const index_t columns = loop.nest.levels[0].size();
  const loop_grid grid = grid_for_each(on, label, Nest::rank, columns, rows.count);
  launch_on_gpu<for_kernel<Nest, Kernel>>(on, label, {{grid.across, grid.down, grid.deep}, {grid.width, grid.height}},
                                          loop, columns, rows, grid.tiles);
}

}  // namespace FERRY_DETAIL_COMPILER
}  // namespace ferry::detail
