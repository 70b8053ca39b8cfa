#include <ferry/flow/loops/strips.hpp>

#include <cstdint>

#include "flow/loops/index_box.hpp"

namespace ferry::detail {
namespace {

/// With fewer for each multiprocessor, threads are worth more than what a strip saves.
constexpr index_t fewest_indices_per_unit = 16384;
constexpr index_t most_blocks_down_or_deep = 0xffff;
constexpr std::size_t gpu_cache_line = 128;

struct address_span {
  explicit address_span(const piece_view& of) : begin(reinterpret_cast<std::uintptr_t>(of.data)), end(begin) {
    if (is_empty(of.bounds)) return;
    index_t last = 0;
    for (int d = 0; d < of.rank; ++d) last += (of.bounds.extent(d) - 1) * of.strides[d];
    end += static_cast<std::size_t>(last + 1) * of.element_size;
  }
  [[nodiscard]] bool overlaps(const address_span& other) const { return begin < other.end && other.begin < end; }

  std::uintptr_t begin, end;
};

bool writes_are_apart(std::span<const piece_view> views) {
  for (const piece_view& written : views)
    for (const piece_view& other : views)
      if (written.writable && &other != &written && address_span{written}.overlaps(address_span{other})) return false;
  return true;
}

unsigned skew_for(std::span<const piece_view> views) {
  for (const piece_view& each : views)
    if (each.writable && each.allowed.narrowed)
      return static_cast<unsigned>(address_span{each}.begin % gpu_cache_line / each.element_size);
  return 0;
}

}  // namespace

std::optional<strip_grid> grid_for_strips(int compute_units, int rank, const loop_piece& piece) {
  const auto dimension = [&](int level) { return slowest_but(rank - 1 - level, rank, piece.space.order); };
  const index_t columns = piece.space.extent(dimension(0));
  const index_t rows = piece.space.extent(dimension(1));
  constexpr index_t block_rows = index_t{strips_down} * strip_rows;
  if (piece.space.size() < compute_units * fewest_indices_per_unit) return {};
  if (columns < strips_across || rows < block_rows) return {};

  const auto is_dense = [&](const piece_view& each) { return each.rank != rank || each.strides[dimension(0)] == 1; };
  if (!std::ranges::all_of(piece.views, is_dense) || !writes_are_apart(piece.views)) return {};

  const unsigned skew = skew_for(piece.views);
  const index_t across = (skew + columns + strips_across - 1) / strips_across;
  const index_t down = (rows + block_rows - 1) / block_rows;
  const index_t deep = piece.space.size() / columns / rows;
  if (across > INT32_MAX || std::max(down, deep) > most_blocks_down_or_deep) return {};
  return strip_grid{static_cast<unsigned>(across), static_cast<unsigned>(down), static_cast<unsigned>(deep), skew};
}

}  // namespace ferry::detail
