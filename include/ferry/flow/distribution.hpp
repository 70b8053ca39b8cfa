// Which rank owns which part of an array.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <ferry/core/view.hpp>
#include <ferry/flow/data.hpp>

namespace ferry {
namespace detail {

struct distribution_record {
  enum class shape : std::uint8_t { unstated, blocks, layers, tiles, one_rank };

  shape kind = shape::unstated;
  std::vector<index_t> tile = {};
  std::vector<int> grid = {};
  int rank = 0;
};

/// A local_block without its type. It points into the caller's frame.
struct local_block_record {
  const range* owned;
  erased_view memory;
  const index_t* ghosts_before;  ///< may be null
  bool may_write_ghosts;
};

}  // namespace detail

/// Owners decide where tasks run, and so where data comes to be. Ranks form a grid, and count along its last dimension
/// first, as in MPI_Cart_create. The default is block().
class distribution {
  using shape = detail::distribution_record::shape;

 public:
  distribution() = default;

  /// One box for each rank, as equal as they can be.
  [[nodiscard]] static distribution block() { return distribution{{shape::blocks}}; }
  /// Deals the slowest dimension out to the ranks, that many indices at a time.
  [[nodiscard]] static distribution cyclic(index_t layers = 1) { return distribution{{shape::layers, {layers}}}; }
  /// Deals tiles out to the grid in every dimension, as ScaLAPACK does. It takes one extent, or one for each dimension.
  [[nodiscard]] static distribution block_cyclic(std::vector<index_t> tile) {
    return distribution{{shape::tiles, std::move(tile)}};
  }
  [[nodiscard]] static distribution on_rank(int rank) { return distribution{{shape::one_rank, {}, {}, rank}}; }

  /// The same over a grid with that many ranks in each dimension. Ferry chooses those that are 0.
  [[nodiscard]] distribution over(std::vector<int> grid) const {
    return distribution{
        {record_.kind == shape::unstated ? shape::blocks : record_.kind, record_.tile, std::move(grid), record_.rank}};
  }

  /// For Ferry's own use.
  [[nodiscard]] const detail::distribution_record& record() const { return record_; }

 private:
  explicit distribution(detail::distribution_record record) : record_(std::move(record)) {}

  detail::distribution_record record_;
};

/// A box of an array that this rank owns, and the memory that holds it. Memory beyond the box is for ghost cells.
template <class T, int N = 1>
struct local_block {
  box<N> owned;
  view<T, N> memory;
  /// How many of them come before the box in each dimension. By default half do.
  std::optional<indices<N>> ghosts_before = {};
};

}  // namespace ferry
