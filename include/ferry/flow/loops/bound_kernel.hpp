// A loop's kernel joined to its views and reductions, as a kernel for parallel_for and parallel_reduce.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <ferry/array/reducers.hpp>
#include <ferry/core/kernel_call.hpp>
#include <ferry/flow/loops/request.hpp>

namespace ferry::detail {

// A tuple that kernels can use, and that is trivially copyable if its members are.

template <std::size_t I, class T>
struct bundled {
  T value;
};

template <class Positions, class... T>
struct bundle_of;
template <std::size_t... I, class... T>
struct bundle_of<std::index_sequence<I...>, T...> : bundled<I, T>... {};

template <class... T>
using bundle = bundle_of<std::index_sequence_for<T...>, T...>;

template <std::size_t I, class T>
FERRY_KERNEL T& member(bundled<I, T>& of) {
  return of.value;
}
template <std::size_t I, class T>
FERRY_KERNEL const T& member(const bundled<I, T>& of) {
  return of.value;
}

// An operand is what a kernel carries for one argument of its loop. Both kinds have the same members.

struct no_part {};

template <class T, int N>
struct view_operand {
  using part = no_part;
  using parameter = global_view<T, N>;

  void place(const piece_view& at) { global_views::place(elements, at); }

  [[nodiscard]] part identity() const { return {}; }
  FERRY_KERNEL part combine(part /*a*/, part /*b*/) const { return {}; }
  FERRY_KERNEL void store(part /*total*/) const {}

  template <std::size_t I, bool Checked, class Parts, class... Index>
  FERRY_KERNEL decltype(auto) argument(Parts& /*all*/, [[maybe_unused]] Index... at) const {
    if constexpr (Checked) {
      return global_views::around(elements, indices<sizeof...(Index)>{at...});
    } else {
      return (elements);
    }
  }

  global_view<T, N> elements;
};

template <class T, class Reducer>
struct reducing_operand {
  using part = T;
  using parameter = T&;

  void place(const piece_view& at) { result = static_cast<T*>(at.data); }

  [[nodiscard]] T identity() const { return identity_of<T>(reducer); }
  FERRY_KERNEL T combine(const T& a, const T& b) const { return reducer(a, b); }
  FERRY_KERNEL void store(const T& total) const { *result = total; }

  /// A loop with one reduction has a bare T for its parts, which the host can add in vectors.
  template <std::size_t I, bool Checked, class Parts, class... Index>
  FERRY_KERNEL T& argument(Parts& all, Index... /*at*/) const {
    if constexpr (std::is_same_v<Parts, T>) {
      return all;
    } else {
      return member<I>(all);
    }
  }

  Reducer reducer;
  T* result = nullptr;
};

template <class Operand>
inline constexpr bool is_reducing = !std::is_same_v<typename Operand::part, no_part>;

template <class Kernel, bool Checked, class Dimensions, class Operands>
struct bound_kernel;

template <class Kernel, bool Checked, int... D, std::size_t... I, class... Operands>
struct bound_kernel<Kernel, Checked, std::integer_sequence<int, D...>,
                    bundle_of<std::index_sequence<I...>, Operands...>> {
  FERRY_KERNEL void operator()(repeated<index_t, D>... at) const {
    no_part none;
    (*this)(at..., none);
  }

  template <class Parts>
  FERRY_KERNEL void operator()(repeated<index_t, D>... at, [[maybe_unused]] Parts& parts) const {
    FERRY_DETAIL_CALL(kernel, at..., member<I>(operands).template argument<I, Checked>(parts, at...)...);
  }

  Kernel kernel;
  bundle<Operands...> operands;
};

/// The reducer of a loop with several reductions.
template <class Operands>
struct joint_reducer;

template <std::size_t... I, class... Operands>
struct joint_reducer<bundle_of<std::index_sequence<I...>, Operands...>> {
  using parts = bundle<typename Operands::part...>;

  explicit joint_reducer(const bundle<Operands...>& each) : operands(each), neutral{{member<I>(each).identity()}...} {}

  template <class Parts>
  [[nodiscard]] FERRY_KERNEL Parts identity() const {
    return neutral;
  }
  FERRY_KERNEL parts operator()(const parts& a, const parts& b) const {
    return {{member<I>(operands).combine(member<I>(a), member<I>(b))}...};
  }

  /// A kernel of one index, which gives each reduction its own total.
  struct scatter {
    FERRY_KERNEL void operator()(index_t /*only*/) const { (member<I>(operands).store(member<I>(*totals)), ...); }

    bundle<Operands...> operands;
    const parts* totals;
  };

  bundle<Operands...> operands;
  parts neutral;
};

}  // namespace ferry::detail
