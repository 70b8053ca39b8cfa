#pragma once

#include <concepts>

#include <ferry/core/view.hpp>

namespace ferry {

/// Stands for a whole dimension in subview.
struct full_extent_t {};
inline constexpr full_extent_t full_extent;

namespace detail {

template <class Selector>
concept selector = std::integral<Selector> || std::same_as<Selector, range> || std::same_as<Selector, full_extent_t>;

template <class... Selectors>
inline constexpr int rank_after = (0 + ... + (std::integral<Selectors> ? 0 : 1));

template <class Selector>
FERRY_KERNEL range selected(Selector which, index_t extent) {
  if constexpr (std::integral<Selector>) {
    const auto only = static_cast<index_t>(which);
    return {only, only < INT64_MAX ? only + 1 : -1};
  } else if constexpr (std::same_as<Selector, range>) {
    return which;
  } else {
    return {0, extent};
  }
}

/// Drops the dimensions that an index selects. `name` is for errors.
template <class T, int N, class... Selectors>
FERRY_KERNEL auto select(const view<T, N>& whole, [[maybe_unused]] const char* name, Selectors... selectors) {
  constexpr int rank = rank_after<Selectors...>;
  static_assert(sizeof...(Selectors) == N,
                "subview takes an index, a ferry::range or ferry::full_extent for each dimension");
  static_assert(rank > 0, "a subview keeps at least one dimension; for one element, select a range of one");
  indices<rank> extents;
  indices<rank> strides;
  index_t offset = 0;
  bool empty = false;
  int from = 0;
  int to = 0;
  const auto take = [&](range part, bool kept) {
    FERRY_DETAIL_ON_HOST(if (!fits(part, whole.extent(from))) throw_bad_slice(name, from, part, whole.extent(from));)
    offset += part.begin * whole.stride(from);
    empty = empty || part.size() == 0;
    if (kept) {
      extents[to] = part.size();
      strides[to++] = whole.stride(from);
    }
    ++from;
  };
  (take(selected(selectors, whole.extent(from)), !std::integral<Selectors>), ...);
  return view<T, rank>(whole.data() + (empty ? 0 : offset), extents, strides);
}

}  // namespace detail

/// Takes an index, a range or full_extent for each dimension. An index removes its dimension.
template <class T, int N, detail::selector... Selectors>
[[nodiscard]] FERRY_KERNEL auto subview(const view<T, N>& whole, Selectors... selectors) {
  return detail::select(whole, "", selectors...);
}

}  // namespace ferry
