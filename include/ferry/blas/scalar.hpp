#pragma once

#include <complex>
#include <concepts>
#include <type_traits>

#include <ferry/blas/element.hpp>
#include <ferry/core/error.hpp>
#include <ferry/flow/data.hpp>

namespace ferry::blas {
namespace detail {

/// Stands for elements whose precision is given apart. Extents and strides still count those elements.
struct untyped_number {};
using untyped_input = data<const untyped_number>;
using untyped_output = data<untyped_number>;

template <class T>
auto without_type(const data<T>& typed) {
  return std::conditional_t<std::is_const_v<T>, untyped_input, untyped_output>{typed.erased()};
}

/// The value is constant × numerator / denominator. A handle to nothing stands for 1.
struct untyped_scalar {
  std::complex<double> constant = 1;
  untyped_input numerator = {};
  untyped_input denominator = {};
  bool has_real_data = false;
};

}  // namespace detail

/// A factor of a vector operation: a number, data of one element, or the quotient of two such data. Data is read by the
/// operation's tasks, where they run, so the host need not wait for it and a replay sees its latest value.
/// A real factor also serves for complex vectors of its precision.
template <element T>
class scalar {
 public:
  scalar(T number) : erased_{number} {}
  template <class Number>
    requires std::is_arithmetic_v<Number>
  scalar(Number number) : erased_{static_cast<double>(static_cast<real_of<T>>(number))} {}
  template <class U>
    requires std::same_as<const U, const T> || std::same_as<const U, const real_of<T>>
  scalar(const data<U>& value) : erased_{1, existing(value), {}, !complex_element<std::remove_const_t<U>>} {}
  scalar(const data<const T>& numerator, const data<const T>& denominator)
      : erased_{1, existing(numerator), existing(denominator), !complex_element<T>} {}
  scalar(T numerator, const data<const T>& denominator)
      : erased_{numerator, {}, existing(denominator), !complex_element<T>} {}
  template <std::same_as<real_of<T>> Real>
    requires complex_element<T>
  scalar(const scalar<Real>& real) : erased_(real.erased()) {}

  [[nodiscard]] scalar operator-() const {
    scalar negated = *this;
    negated.erased_.constant = -erased_.constant;
    return negated;
  }

  [[nodiscard]] const detail::untyped_scalar& erased() const { return erased_; }

 private:
  template <class U>
  static detail::untyped_input existing(const data<U>& given) {
    if (!given) throw error{"a scalar cannot be made from a handle to no data"};
    return detail::without_type(given);
  }

  detail::untyped_scalar erased_;
};

template <class T>
[[nodiscard]] scalar<std::remove_const_t<T>> quotient(const data<T>& numerator, const input<T, 1>& denominator) {
  return {numerator, denominator};
}

template <class T>
[[nodiscard]] scalar<std::remove_const_t<T>> reciprocal(const data<T>& denominator) {
  return {T{1}, denominator};
}

}  // namespace ferry::blas
