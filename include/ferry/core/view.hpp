#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

#include <ferry/core/bounds_check.hpp>
#include <ferry/core/box.hpp>
#include <ferry/core/compiler.hpp>

namespace ferry {
namespace detail {

[[noreturn]] void throw_negative_extent(int dimension, index_t extent);
[[noreturn]] void throw_short_leading_dimension(index_t leading_dimension, index_t extent);

/// Gives a view its `slice`, with one range for each dimension.
template <class View, class Dimensions>
struct view_slicing;

template <class View, int... D>
struct view_slicing<View, std::integer_sequence<int, D...>> {
  /// The part of this view within the ranges, indexed from 0.
  [[nodiscard]] FERRY_KERNEL View slice(repeated<range, D>... part) const {
    const auto& whole = static_cast<const View&>(*this);
    FERRY_DETAIL_ON_HOST(((fits(part, whole.extent(D)) ? void() : throw_bad_slice({}, D, part, whole.extent(D))), ...);)
    const bool empty = ((part.size() == 0) || ...);
    const index_t offset = empty ? 0 : ((part.begin * whole.stride(D)) + ...);
    return View(whole.data() + offset, {part.size()...}, whole.strides());
  }
};

}  // namespace detail

/// A pointer with extents and strides. It owns nothing, is cheap to copy, and may point into any device's memory.
template <class T, int N = 1>
class view : public detail::view_slicing<view<T, N>, detail::dimensions<N>> {
  static_assert(N >= 1 && N <= 8, "a view has 1 to 8 dimensions");

 public:
  using element_type = T;
  static constexpr int rank = N;

  constexpr view() = default;

  /// Elements without gaps.
  FERRY_KERNEL view(T* data, indices<N> extents, layout order = layout::row_major)
      : view(data, extents, order, extents[detail::dimension_at<N>(order, 0)]) {}

  /// Rows (or columns, if column-major) that start `leading_dimension` elements apart.
  FERRY_KERNEL view(T* data, indices<N> extents, layout order, index_t leading_dimension)
      : view(data, extents, indices<N>{}) {
    FERRY_DETAIL_ON_HOST(
        if (const index_t fastest = extents[detail::dimension_at<N>(order, 0)]; leading_dimension < fastest)
            detail::throw_short_leading_dimension(leading_dimension, fastest);)
    std::uint64_t step = 1;  // unsigned, so that absurd extents reach the checks of whoever uses the view
    for (int level = 0; level < N; ++level) {
      const int d = detail::dimension_at<N>(order, level);
      strides_[d] = static_cast<index_t>(step);
      step *= static_cast<std::uint64_t>(level == 0 ? leading_dimension : extents[d]);
    }
  }

  /// Any strides, counted in elements.
  FERRY_KERNEL view(T* data, indices<N> extents, indices<N> strides)
      : data_(data), extents_(extents), strides_(strides) {
    FERRY_DETAIL_ON_HOST(for (int d = 0; d < N; ++d) if (extents[d] < 0) detail::throw_negative_extent(d, extents[d]);)
  }

  template <class U, std::size_t Extent>
    requires(N == 1 && (std::same_as<U, T> || std::same_as<const U, T>))
  view(std::span<U, Extent> elements) : view(elements.data(), indices<N>{elements.size()}) {}

  /// A view converts to a view of const.
  template <class U>
    requires(std::same_as<const U, T> && !std::same_as<U, T>)
  FERRY_KERNEL view(const view<U, N>& other)
      : data_(other.data()), extents_(other.extents()), strides_(other.strides()) {}

  template <bool Checked = detail::checks_bounds, std::integral... Index>
    requires(sizeof...(Index) == N)
  FERRY_KERNEL T& operator()(Index... index) const {
    if constexpr (Checked) {
      const indices<N> at{index...};
      for (int axis = 0; axis < N; ++axis) detail::check_index<true>(axis, at[axis], {0, extents_[axis]});
    }
    index_t offset = 0;
    int d = 0;
    ((offset += static_cast<index_t>(index) * strides_[d++]), ...);
    return data_[offset];
  }

  [[nodiscard]] FERRY_KERNEL T* data() const { return data_; }
  [[nodiscard]] FERRY_KERNEL index_t extent(int dimension) const { return extents_[dimension]; }
  [[nodiscard]] FERRY_KERNEL index_t stride(int dimension) const { return strides_[dimension]; }
  [[nodiscard]] FERRY_KERNEL const indices<N>& extents() const { return extents_; }
  [[nodiscard]] FERRY_KERNEL const indices<N>& strides() const { return strides_; }
  [[nodiscard]] FERRY_KERNEL index_t size() const { return bounds().size(); }

  /// Every index of the view, in its memory order.
  [[nodiscard]] FERRY_KERNEL box<N> bounds() const {
    box<N> all;
    for (int d = 0; d < N; ++d) all[d] = {0, extents_[d]};
    all.order = strides_[0] < strides_[N - 1] ? layout::column_major : layout::row_major;
    return all;
  }

 private:
  T* data_ = nullptr;
  indices<N> extents_;
  indices<N> strides_;
};

template <class T, std::size_t Extent>
view(std::span<T, Extent>) -> view<T>;

namespace detail {

/// A view without its type. The extents and strides stay in the view.
struct erased_view {
  const void* data;
  const index_t* extents;
  const index_t* strides;
  int rank;
  std::size_t element_size;
};

template <class T, int N>
erased_view erase(const view<T, N>& typed) {
  return {typed.data(), typed.extents().values, typed.strides().values, N, sizeof(T)};
}

}  // namespace detail

}  // namespace ferry
