#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <iterator>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include <ferry/blas/element.hpp>
#include <ferry/blas/options.hpp>
#include <ferry/blas/scalar.hpp>
#include <ferry/flow/flow.hpp>

namespace ferry::blas {
namespace detail {

/// What a contiguous range of either kind of integer converts to.
using index_span = std::variant<std::span<const std::int32_t>, std::span<const std::int64_t>>;

/// Where the entries of a matrix are. It has been checked, and nothing can change it.
class csr_pattern;

std::shared_ptr<const csr_pattern> make_pattern(flow& flow, std::string_view label, indices<2> extents,
                                                index_span row_offsets, index_span column_indices, index_t values);

/// A csr_matrix without its type. That must outlive it.
struct untyped_csr {
  precision type;
  indices<2> extents;
  const csr_pattern* pattern;
  untyped_input values;
};

tiling choose_sparse_tiling(const flow& flow, const untyped_csr& a, const options& given);
void multiply_sparse(flow& flow, const untyped_scalar& alpha, const untyped_csr& a, const untyped_input& x,
                     const untyped_scalar& beta, const untyped_output& y, const options& given);

}  // namespace detail

/// A shared handle to a matrix in compressed sparse rows, which lives in data that its flow has created.
template <element T>
class csr_matrix {
 public:
  /// Checks and copies three arrays in host memory. Row i has the entries from row_offsets[i] up to row_offsets[i + 1].
  /// Offsets and indices have 32 or 64 bits and count from 0. A row's entries may be in any order; duplicates add up.
  csr_matrix(flow& flow, std::string_view label, indices<2> extents, detail::index_span row_offsets,
             detail::index_span column_indices, std::span<const T> values)
      : extents_(extents),
        pattern_(detail::make_pattern(flow, label, extents, row_offsets, column_indices, std::ssize(values))),
        values_(flow.create<T>(label, {values.size()})) {
    std::ranges::copy(values, flow.acquire(writes(values_)).view().data());
  }

  [[nodiscard]] const std::string& label() const { return values_.label(); }
  [[nodiscard]] index_t extent(int dimension) const { return extents_[dimension]; }
  /// The entries in the order in which they were given. Tasks may change them.
  [[nodiscard]] const data<T>& values() const { return values_; }

  [[nodiscard]] detail::untyped_csr erased() const {
    return {detail::precision_of<T>, extents_, pattern_.get(), detail::without_type(values_)};
  }

 private:
  indices<2> extents_;
  std::shared_ptr<const detail::csr_pattern> pattern_;
  data<T> values_;
};

/// The choice that spmv makes for a matrix. The tile is its largest block of rows.
template <element T = double>
tiling choose_tiling(const flow& flow, const csr_matrix<T>& a, const options& given = {}) {
  return detail::choose_sparse_tiling(flow, a.erased(), given);
}

/// Submits tasks for y = alpha A x + beta y, and does not wait for them. A factor of zero drops its term.
template <element T>
void spmv(flow& flow, const scalar<same<T>>& alpha, const csr_matrix<same<T>>& a, const input<T, 1>& x,
          const scalar<same<T>>& beta, const data<T>& y, const options& given = {}) {
  detail::multiply_sparse(flow, alpha.erased(), a.erased(), detail::without_type(x), beta.erased(),
                          detail::without_type(y), given);
}

}  // namespace ferry::blas
