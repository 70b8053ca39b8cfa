// How the threads of a GPU cover a loop's space. Its fastest level gives the columns, and all others the rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <ferry/core/box.hpp>
#include <ferry/device/queue.hpp>

namespace ferry::detail {

inline constexpr unsigned warp_threads = 32;
inline constexpr unsigned block_threads = 256;
inline constexpr unsigned block_warps = block_threads / warp_threads;
/// That a multiprocessor holds at once. Fewer than it could, so that they have registers for many loads in flight.
inline constexpr int resident_reduction_blocks = 3;

inline constexpr std::size_t scratch_alignment = 128;
struct alignas(scratch_alignment) scratch_line {
  std::byte bytes[scratch_alignment];
};

struct grid_size {
  unsigned x = 1, y = 1, z = 1;
};

struct grid_shape {
  grid_size blocks;
  grid_size threads{block_threads};
  std::size_t scratch_bytes = 0;
};

struct block_limits {
  int threads;
  std::size_t scratch_bytes;
};

/// The most blocks of that width that a grid has along x.
index_t most_blocks_across(const queue& on, unsigned width);

/// Blocks of `width` by `height` threads, which are at most block_threads, in a grid of `across` by `down` by `deep`.
struct loop_grid {
  unsigned width = 1, height = 1;
  unsigned across = 1, down = 1, deep = 1;
  unsigned tiles = 1;  ///< that each block covers: one below the other, or side by side in a space of rank 1
};

/// One thread for each index or two. `down` and `deep` both count rows.
loop_grid grid_for_each(const queue& on, std::string_view label, int rank, index_t columns, index_t rows);
/// Enough threads to fill the device, each of which takes many indices. It depends only on the device and the space.
loop_grid grid_for_reduction(const queue& on, index_t columns, index_t rows);

/// Each warp takes `per_warp` consecutive indices.
struct scan_grid {
  unsigned blocks;
  index_t per_warp;
};
scan_grid grid_for_scan(const queue& on, index_t count);

/// A GPU has no instruction that divides. For n below 2^63, n / divisor is (2 n multiplier) >> (64 + shift).
struct reciprocal {
  reciprocal() = default;
  explicit reciprocal(index_t divisor);

  std::uint64_t multiplier = 0;
  unsigned shift = 0;
};

}  // namespace ferry::detail
