// The form in which a loop's space reaches each back end.
#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include <ferry/array/loops/checks.hpp>
#include <ferry/core/box.hpp>
#include <ferry/core/kernel_call.hpp>

namespace ferry::detail {

/// The number of indices in a loop's space. Both throw if there are too many to count.
index_t count_indices(std::string_view label, std::span<const range> space);
index_t count_indices(std::string_view label, std::uint64_t count);

/// A box as nested loops, the fastest first. The order is part of the type, so that kernels do not branch on it.
template <int N, layout Order>
struct loop_nest {
  static_assert(N >= 1 && N <= 8, "a loop has 1 to 8 dimensions");
  static constexpr int rank = N;

  range levels[N];
  index_t size;

  loop_nest(std::string_view label, const box<N>& space) : size(count_indices(label, space.ranges)) {
    for (int level = 0; level < N; ++level) levels[level] = space[dimension_at<N>(Order, level)];
  }

  /// Calls `kernel` with one index for each dimension, given one for each level, and then with `rest`.
  template <class Kernel, class... Rest>
  FERRY_KERNEL static void call(const Kernel& kernel, const indices<N>& at, Rest&... rest) {
    call_each(kernel, at, dimensions<N>{}, rest...);
  }

 private:
  template <class Kernel, class Part, class... Index>
  FERRY_KERNEL static void check_part(Index... /*at*/) {
    check_takes_reference<Kernel, Index..., Part>();
  }

  template <class Kernel, int... D, class... Rest>
  FERRY_KERNEL static void call_each(const Kernel& kernel, const indices<N>& at,
                                     std::integer_sequence<int, D...> /*all*/, Rest&... rest) {
    if constexpr (sizeof...(Rest) > 0) check_part<Kernel, Rest...>(at[D]...);
    FERRY_DETAIL_CALL(kernel, at[dimension_at<N>(Order, D)]..., rest...);
  }
};

/// Calls `take` with the nest that walks a space in its order.
template <int N, class Take>
void with_nest(std::string_view label, const box<N>& space, const Take& take) {
  if constexpr (N > 1) {
    if (space.order == layout::column_major) return take(loop_nest<N, layout::column_major>{label, space});
  }
  take(loop_nest<N, layout::row_major>{label, space});
}

/// A count below 1 gives an empty box.
template <std::integral Count>
box<1> box_of(std::string_view label, Count count) {
  return {{{0, count > 0 ? count_indices(label, static_cast<std::uint64_t>(count)) : 0}}};
}

inline box<1> box_of(std::string_view label, range all) {
  count_indices(label, {&all, 1});
  return {{all}};
}

/// A count or a range.
template <class Space>
concept line = std::integral<Space> || std::same_as<Space, range>;

}  // namespace ferry::detail
