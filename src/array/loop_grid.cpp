#include <ferry/array/loops/grid.hpp>

#include <algorithm>
#include <bit>

#include <ferry/backends/native.hpp>

namespace ferry::detail {
namespace {

constexpr index_t most_blocks_down = 0xffff;

index_t parts_of(index_t whole, index_t part) { return (whole + part - 1) / part; }

/// A block spans several rows, and so finds a stencil's neighbours in its own cache, unless there are too few.
loop_grid block_for(index_t columns, index_t rows) {
  index_t width = 64;
  while (width * rows < block_threads) width *= 2;
  if (columns <= block_threads / 2 && rows > 1) width = columns;
  return {.width = static_cast<unsigned>(width), .height = static_cast<unsigned>(block_threads / width)};
}

/// Whether `blocks` on every multiprocessor would still have `per_thread` indices for each of their threads.
bool keeps_busy(const queue& on, index_t indices, index_t blocks, index_t per_thread) {
  return indices >= on.device().compute_units() * blocks * block_threads * per_thread;
}

/// Each block adds to the cost of combining the parts, so only a large space gets more than run at once.
index_t blocks_to_combine(const queue& on, index_t indices) {
  constexpr index_t many = 4 * resident_reduction_blocks;
  const index_t per_unit = keeps_busy(on, indices, many, 64) ? many : resident_reduction_blocks;
  return std::clamp<index_t>(parts_of(indices, block_threads), 1, per_unit * on.device().compute_units());
}

}  // namespace

index_t most_blocks_across(const queue& on, unsigned width) {
  // HIP counts the threads of an axis in 32 bits.
  return on.device().backend() == backend::hip ? UINT32_MAX / std::max(width, 2U) : INT32_MAX;
}

loop_grid grid_for_each(const queue& on, std::string_view label, int rank, index_t columns, index_t rows) {
  loop_grid grid = block_for(columns, rows);
  // Starting a block costs a short kernel about a tenth of its time.
  if (keeps_busy(on, columns * rows, 8, 8) && (rank == 1 || rows > grid.height)) grid.tiles = 2;
  const index_t across = parts_of(columns, grid.width * (rank == 1 ? grid.tiles : 1));
  const index_t down = parts_of(rows, grid.height * grid.tiles);
  const index_t deep = parts_of(down, most_blocks_down);
  if (across > most_blocks_across(on, grid.width) || deep > most_blocks_down)
    throw_launch_failure(on, label, "its space needs more blocks than a grid has; split the loop");
  grid.across = static_cast<unsigned>(across);
  grid.down = static_cast<unsigned>(parts_of(down, deep));
  grid.deep = static_cast<unsigned>(deep);
  return grid;
}

loop_grid grid_for_reduction(const queue& on, index_t columns, index_t rows) {
  if (rows == 0) return {};
  loop_grid grid = block_for(columns, rows);
  const index_t blocks = blocks_to_combine(on, columns * rows);
  const index_t across = std::min(parts_of(columns, grid.width), blocks);
  grid.across = static_cast<unsigned>(across);
  grid.down = static_cast<unsigned>(std::min({parts_of(rows, grid.height), blocks / across, most_blocks_down}));
  return grid;
}

scan_grid grid_for_scan(const queue& on, index_t count) {
  const index_t blocks = blocks_to_combine(on, count);
  return {static_cast<unsigned>(blocks), parts_of(count, blocks * block_threads) * warp_threads};
}

reciprocal::reciprocal(index_t divisor) {
  const auto by = static_cast<std::uint64_t>(divisor);
  shift = static_cast<unsigned>(std::bit_width(by - 1));
  multiplier = static_cast<std::uint64_t>(((__uint128_t{1} << (63 + shift)) + by - 1) / by);
}

}  // namespace ferry::detail
