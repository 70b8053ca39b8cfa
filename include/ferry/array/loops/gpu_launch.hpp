// What all loops on a GPU share. Only for files that a GPU's compiler builds.
#pragma once

#include <ferry/array/loops/gpu_thread.hpp>
#include <ferry/array/loops/kinds.hpp>

#if defined(FERRY_DETAIL_SYCL_COMPILER)
#include <ferry/array/loops/launch_by_sycl.hpp>
#else
#include <ferry/array/loops/launch_by_runtime.hpp>
#endif

namespace ferry::detail {
inline namespace FERRY_DETAIL_COMPILER {

/// Numbers the combinations of all levels of a nest but the fastest.
template <class Nest>
class nest_rows {
 public:
  explicit nest_rows(const Nest& nest) : count(nest.size == 0 ? 0 : nest.size / nest.levels[0].size()) {
    for (int level = 1; level < rank - 1 && count > 0; ++level) inverse_[level] = reciprocal{nest.levels[level].size()};
  }

  /// The indices of a column in a row, both counted from 0.
  FERRY_DETAIL_DEVICE indices<Nest::rank> at(const Nest& nest, index_t column, index_t row) const {
    indices<rank> found;
    found[0] = nest.levels[0].begin + column;
#pragma unroll
    for (int level = 1; level < rank - 1; ++level) {
      const reciprocal by = inverse_[level];
      const auto rest = static_cast<index_t>(
          gpu_thread::high_product(2 * static_cast<std::uint64_t>(row), by.multiplier) >> by.shift);
      found[level] = nest.levels[level].begin + (row - rest * (nest.levels[level].end - nest.levels[level].begin));
      row = rest;
    }
    if constexpr (rank > 1) found[rank - 1] = nest.levels[rank - 1].begin + row;
    return found;
  }

  index_t count;

 private:
  static constexpr int rank = Nest::rank;

  reciprocal inverse_[rank];
};

}  // namespace FERRY_DETAIL_COMPILER
}  // namespace ferry::detail
