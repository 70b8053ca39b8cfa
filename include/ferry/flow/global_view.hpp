#pragma once

#include <concepts>
#include <type_traits>

#include <ferry/core/bounds_check.hpp>
#include <ferry/core/view.hpp>

namespace ferry {
namespace detail {

/// The indices of a view that a kernel may use: those of `core`, widened by `widths`.
template <int N>
struct allowed_indices {
  range core[N] = {};
  index_t widths[N] = {};
  bool star = false;      ///< an index may leave the core in one dimension only
  bool narrowed = false;  ///< whether the core is the piece of the loop, rather than a whole slice

  FERRY_KERNEL void check(const indices<N>& at) const {
    bool may_leave = true;
    for (int d = 0; d < N; ++d) {
      const index_t width = may_leave ? widths[d] : 0;
      check_index<true>(d, at[d], {core[d].begin - width, core[d].end + width}, true);
      if (star && (at[d] < core[d].begin || at[d] >= core[d].end)) may_leave = false;
    }
  }
};

struct global_views;

}  // namespace detail

/// What a piece of a loop sees of an array, under the array's own indices. It owns nothing.
template <class T, int N = 1>
class global_view {
 public:
  using element_type = T;
  static constexpr int rank = N;

  constexpr global_view() = default;

  /// A view converts to a view of const.
  template <class U>
    requires(std::same_as<const U, T> && !std::same_as<U, T>)
  FERRY_KERNEL global_view(const global_view<U, N>& other)
      : data_(other.data_),
        origin_(other.origin_),
        strides_(other.strides_),
        bounds_(other.bounds_),
        allowed_(other.allowed_) {}

  template <bool Checked = detail::checks_bounds, std::integral... Index>
    requires(sizeof...(Index) == N)
  FERRY_KERNEL T& operator()(Index... index) const {
    if constexpr (Checked) {
      const indices<N> at{index...};
      allowed_.check(at);
      for (int axis = 0; axis < N; ++axis) detail::check_index<true>(axis, at[axis], bounds_[axis], true);
    }
    index_t offset = origin_;
    int d = 0;
    ((offset += static_cast<index_t>(index) * strides_[d++]), ...);
    return data_[offset];
  }

  /// The indices that this piece holds, halo included. They depend on how the loop was split.
  [[nodiscard]] FERRY_KERNEL const box<N>& bounds() const { return bounds_; }
  [[nodiscard]] FERRY_KERNEL index_t stride(int dimension) const { return strides_[dimension]; }

  /// The elements of `part`, which must lie within bounds(), indexed from 0.
  [[nodiscard]] FERRY_KERNEL view<T, N> local(const box<N>& part) const {
    indices<N> extents;
    for (int d = 0; d < N; ++d) extents[d] = part.extent(d);
    if (part.size() == 0) return {data_, extents, strides_};
    index_t offset = origin_;
    for (int d = 0; d < N; ++d) {
      FERRY_DETAIL_ON_HOST(detail::check_index<true>(d, part[d].begin, bounds_[d]);
                           detail::check_index<true>(d, part[d].end - 1, bounds_[d]);)
      offset += part[d].begin * strides_[d];
    }
    return {data_ + offset, extents, strides_};
  }
  [[nodiscard]] FERRY_KERNEL view<T, N> local() const { return local(bounds_); }

 private:
  template <class, int>
  friend class global_view;
  friend detail::global_views;

  T* data_ = nullptr;   ///< the first element of the bounds
  index_t origin_ = 0;  ///< from there to index 0, which may lie outside the memory
  indices<N> strides_;
  box<N> bounds_;
  detail::allowed_indices<N> allowed_;
};

}  // namespace ferry
