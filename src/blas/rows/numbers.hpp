// The elements of vectors as kernels see them. Whatever is stored, arithmetic is in double precision.
#pragma once

#include <bit>
#include <cmath>
#include <type_traits>

#include <ferry/blas/scalar.hpp>
#include <ferry/core/view.hpp>

namespace ferry::blas::detail {

/// Laid out as std::complex, which device code cannot use.
template <class Real>
struct complex_pair {
  Real re;
  Real im;
};
using wide_complex = complex_pair<double>;

template <class T>
struct number_traits {
  using real = T;
  using wide = double;
};
template <class Real>
struct number_traits<complex_pair<Real>> {
  using real = Real;
  using wide = wide_complex;
};
template <class T>
using real_number = typename number_traits<T>::real;
template <class T>
using wide_number = typename number_traits<T>::wide;

/// Calls `typed` with a zero of the kernels' type for that precision.
template <class Result, class Typed>
Result with_number_type(precision type, const Typed& typed) {
  if (type == precision::twice) return typed(double{});
  if (type == precision::single) return typed(float{});
  if (type == precision::complex_single) return typed(complex_pair<float>{});
  return typed(complex_pair<double>{});
}

template <class T, class From>
view<T> view_as(const view<From>& from) {
  return std::bit_cast<view<T>>(from);
}

FERRY_KERNEL inline double widened(double x) { return x; }
template <class Real>
FERRY_KERNEL wide_complex widened(const complex_pair<Real>& x) {
  return {x.re, x.im};
}

template <class T>
FERRY_KERNEL T narrowed(const wide_number<T>& x) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(x);
  } else {
    return {static_cast<real_number<T>>(x.re), static_cast<real_number<T>>(x.im)};
  }
}

/// A real type ignores `im`.
template <class T>
FERRY_KERNEL wide_number<T> from_parts(double re, [[maybe_unused]] double im) {
  if constexpr (std::is_floating_point_v<T>) {
    return re;
  } else {
    return {re, im};
  }
}

FERRY_KERNEL inline wide_complex operator+(wide_complex a, wide_complex b) { return {a.re + b.re, a.im + b.im}; }
FERRY_KERNEL inline void operator+=(wide_complex& a, wide_complex b) { a = a + b; }
FERRY_KERNEL inline wide_complex operator*(wide_complex a, wide_complex b) {
  return {(a.re * b.re) - (a.im * b.im), (a.re * b.im) + (a.im * b.re)};
}

FERRY_KERNEL inline bool is_zero_number(double x) { return x == 0; }
FERRY_KERNEL inline bool is_zero_number(wide_complex x) { return x.re == 0 && x.im == 0; }

/// A real factor scales each part by itself, so that one that is infinite does not turn the other into NaN.
FERRY_KERNEL inline wide_complex scaled_by(wide_complex by, wide_complex x) {
  return by.im == 0 ? wide_complex{by.re * x.re, by.re * x.im} : by * x;
}
FERRY_KERNEL inline double scaled_by(double by, double x) { return by * x; }

/// Divides by a power of two that brings the larger part near 1, and returns its exponent.
FERRY_KERNEL inline int take_exponent(wide_complex& x) {
  const double size = std::fmax(std::fabs(x.re), std::fabs(x.im));
  const int exponent = size != 0 && std::isfinite(size) ? std::ilogb(size) : 0;
  x = {std::ldexp(x.re, -exponent), std::ldexp(x.im, -exponent)};
  return exponent;
}

/// Smith's method on scaled operands, so that nothing leaves the range of a double unless the quotient does.
FERRY_KERNEL inline wide_complex operator/(wide_complex a, wide_complex b) {
  if (b.im == 0) return {a.re / b.re, a.im / b.re};
  if (std::fabs(b.re) < std::fabs(b.im)) {
    a = {a.im, -a.re};
    b = {b.im, -b.re};
  }
  const int exponent = take_exponent(a) - take_exponent(b);
  const double ratio = b.im / b.re;
  const double divisor = b.re + (b.im * ratio);
  return {std::ldexp((a.re + (a.im * ratio)) / divisor, exponent),
          std::ldexp((a.im - (a.re * ratio)) / divisor, exponent)};
}

}  // namespace ferry::blas::detail
