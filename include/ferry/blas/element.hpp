#pragma once

#include <complex>
#include <concepts>
#include <type_traits>

#include <ferry/blas/forms.hpp>
#include <ferry/flow/data.hpp>

namespace ferry::blas {

template <class T>
concept complex_element = std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

/// The four precisions of the BLAS.
template <class T>
concept element = std::same_as<T, float> || std::same_as<T, double> || complex_element<T>;

template <element T>
using real_of = decltype(std::real(T{}));

// A routine takes its element type from its output. Its other arguments have these types, and so may convert.

template <class T>
using same = std::type_identity_t<T>;
template <class T, int N>
using input = data<const std::type_identity_t<T>, N>;

namespace detail {

template <element T>
inline constexpr auto precision_of =
    static_cast<precision>((complex_element<T> ? 2 : 0) + (std::same_as<real_of<T>, double> ? 1 : 0));

}  // namespace detail
}  // namespace ferry::blas
