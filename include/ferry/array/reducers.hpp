// How the parts of a reduction or a scan are combined.
#pragma once

#include <limits>
#include <type_traits>

#include <ferry/array/loops/checks.hpp>
#include <ferry/core/compiler.hpp>
#include <ferry/core/kernel_call.hpp>

namespace ferry {
namespace detail {

template <class T>
inline constexpr T greatest =
    std::numeric_limits<T>::has_infinity ? std::numeric_limits<T>::infinity() : std::numeric_limits<T>::max();
template <class T>
inline constexpr T least =
    std::numeric_limits<T>::has_infinity ? static_cast<T>(-greatest<T>) : std::numeric_limits<T>::lowest();

template <class T>
FERRY_KERNEL constexpr bool is_nan([[maybe_unused]] T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return value != value;  // NOLINT(misc-redundant-expression)
  } else {
    return false;
  }
}

}  // namespace detail

// A reducer is a function of two values that is associative, with a member `identity<T>()`.

struct sum_t {
  template <class T>
  FERRY_KERNEL static constexpr T identity() {
    return T{};
  }
  template <class T>
  FERRY_KERNEL constexpr T operator()(const T& a, const std::type_identity_t<T>& b) const {
    return static_cast<T>(a + b);
  }
};

struct minimum_t {
  template <class T>
  FERRY_KERNEL static constexpr T identity() {
    static_assert(std::is_arithmetic_v<T>, "ferry::minimum is for numbers; make a ferry::reducer for other types");
    return detail::greatest<T>;
  }
  template <class A, class B, class T = std::common_type_t<A, B>>
  FERRY_KERNEL constexpr T operator()(A first, B second) const {
    const auto a = static_cast<T>(first);
    const auto b = static_cast<T>(second);
    return b < a || detail::is_nan(b) ? b : a;
  }
};

struct maximum_t {
  template <class T>
  FERRY_KERNEL static constexpr T identity() {
    static_assert(std::is_arithmetic_v<T>, "ferry::maximum is for numbers; make a ferry::reducer for other types");
    return detail::least<T>;
  }
  template <class A, class B, class T = std::common_type_t<A, B>>
  FERRY_KERNEL constexpr T operator()(A first, B second) const {
    const auto a = static_cast<T>(first);
    const auto b = static_cast<T>(second);
    return a < b || detail::is_nan(b) ? b : a;
  }
};

/// For any type that has `+`, and whose `T{}` is zero.
FERRY_DETAIL_CONSTANT sum_t sum{};
/// These give NaN if either value is NaN, which std::min and std::max do not. Kernels may call them.
FERRY_DETAIL_CONSTANT minimum_t minimum{};
FERRY_DETAIL_CONSTANT maximum_t maximum{};

/// A reducer from its identity and a FERRY_KERNEL function of two values.
template <class T, class Combine>
class reducer {
 public:
  FERRY_KERNEL reducer(const T& neutral, const Combine& combine) : identity_(neutral), combine_(combine) {
    detail::check_is_no_pointer<Combine>();
  }

  template <class Value>
  [[nodiscard]] FERRY_KERNEL Value identity() const {
    static_assert(std::is_same_v<Value, T>, "the identity of a reducer must have the type of the result");
    return identity_;
  }
  FERRY_KERNEL T operator()(const T& a, const T& b) const { return FERRY_DETAIL_CALL(combine_, a, b); }

 private:
  T identity_;
  Combine combine_;
};

namespace detail {

template <class Reducer, class T>
concept reducer_of = requires(const Reducer& it) { it.template identity<T>(); };

template <class T, class Reducer>
FERRY_KERNEL T identity_of(const Reducer& of) {
  static_assert(std::is_trivially_copyable_v<T>, "the values of a reduction or a scan must be trivially copyable");
  static_assert(reducer_of<Reducer, T>,
                "a reducer is ferry::sum, minimum, maximum or ferry::reducer{identity, combine}");
  return of.template identity<T>();
}

}  // namespace detail
}  // namespace ferry
