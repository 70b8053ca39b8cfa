// A stencil loads about one new element for each index, which is too little to keep a GPU's memory busy. So in a large
// piece each thread takes a strip of rows. Where no view can alias another, the compiler then starts all the loads of
// a strip at once, and shares those that its rows have in common.
#pragma once

#include <optional>

#include <ferry/array/loops/grid.hpp>
#include <ferry/flow/loops/bound_kernel.hpp>

#if defined(FERRY_DETAIL_GPU_BACKEND) && !defined(FERRY_DETAIL_SYCL_COMPILER)
#include <ferry/array/loops/gpu_launch.hpp>
#endif

namespace ferry::detail {

inline constexpr unsigned strip_rows = 4;
inline constexpr unsigned strips_across = 128;
inline constexpr unsigned strips_down = block_threads / strips_across;
inline constexpr std::size_t most_strip_views = 8;

struct strip_grid {
  unsigned across, down, deep;
  unsigned skew;  ///< threads before the first column, which make warps store whole cache lines
};

/// Nothing, unless the piece is large, its written views are apart from all others, and those of the loop's rank have
/// the stride 1 in its fastest dimension.
std::optional<strip_grid> grid_for_strips(int compute_units, int rank, const loop_piece& piece);

#if defined(FERRY_DETAIL_GPU_BACKEND) && !defined(FERRY_DETAIL_SYCL_COMPILER)
inline namespace FERRY_DETAIL_COMPILER {

template <bool Checked, int Rank, layout Order, class Kernel, std::size_t... I, class... Operands>
[[gnu::always_inline]] FERRY_DETAIL_DEVICE inline void walk_strip(
    const loop_nest<Rank, Order>& nest, unsigned skew, const Kernel& kernel,
    const bundle_of<std::index_sequence<I...>, Operands...>& operands, [[maybe_unused]] void* const* data) {
  [[maybe_unused]] constexpr int fastest = dimension_at<Rank>(Order, 0);
  const bound_kernel<const Kernel&, Checked, dimensions<Rank>, bundle<Operands...>> bound{
      kernel, {{{global_views::restated<Rank, fastest>(member<I>(operands).elements, data[I])}}...}};

  indices<Rank> at;
  at[0] = nest.levels[0].begin + (index_t{gpu_thread::block().x} * strips_across + gpu_thread::index().x - skew);
  if (at[0] < nest.levels[0].begin || at[0] >= nest.levels[0].end) return;
  if constexpr (Rank == 3) at[2] = nest.levels[2].begin + gpu_thread::block().z;
  if constexpr (Rank == 4) {
    const auto planes = static_cast<unsigned>(nest.levels[2].size());
    at[2] = nest.levels[2].begin + gpu_thread::block().z % planes;
    at[3] = nest.levels[3].begin + gpu_thread::block().z / planes;
  }

  const index_t first =
      nest.levels[1].begin + (gpu_thread::block().y * strips_down + gpu_thread::index().y) * strip_rows;
  if (first + strip_rows <= nest.levels[1].end) {
#pragma unroll
    for (unsigned row = 0; row < strip_rows; ++row) {
      at[1] = first + row;
      nest.call(bound, at);
    }
  } else {
#pragma unroll 1
    for (at[1] = first; at[1] < nest.levels[1].end; ++at[1]) nest.call(bound, at);
  }
}

/// nvcc heeds __restrict__ only on a kernel's own parameters, and GCC mishandles it in a pack. Asking for
/// only two resident blocks leaves registers for all of a strip's loads.
template <bool Checked, class Nest, class Kernel, class Operands>
FERRY_DETAIL_GPU_ENTRY(block_threads, 2)
void strip_kernel(Nest nest, unsigned skew, Kernel kernel, Operands operands, void* __restrict__ a,
                  void* __restrict__ b, void* __restrict__ c, void* __restrict__ d, void* __restrict__ e,
                  void* __restrict__ f, void* __restrict__ g, void* __restrict__ h) {
  void* const data[most_strip_views] = {a, b, c, d, e, f, g, h};
  walk_strip<Checked>(nest, skew, kernel, operands, data);
}

template <bool Checked, class Nest, class Kernel, class Operands>
void launch_strips(queue& on, std::string_view label, const strip_grid& grid, const Nest& nest, const Kernel& kernel,
                   const Operands& operands, std::span<const piece_view> views) {
  const auto data = [&](std::size_t i) { return i < views.size() ? views[i].data : nullptr; };
  launch_on_gpu<strip_kernel<Checked, Nest, Kernel, Operands>>(
      on, label, {{grid.across, grid.down, grid.deep}, {strips_across, strips_down}}, nest, grid.skew, kernel, operands,
      data(0), data(1), data(2), data(3), data(4), data(5), data(6), data(7));
}

}  // namespace FERRY_DETAIL_COMPILER
#endif

}  // namespace ferry::detail
