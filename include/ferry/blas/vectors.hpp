// Each of these submits tasks and does not wait for them. A factor of zero drops its term, even if that is NaN.
#pragma once

#include <string_view>
#include <type_traits>

#include <ferry/blas/element.hpp>
#include <ferry/blas/options.hpp>
#include <ferry/blas/scalar.hpp>
#include <ferry/flow/flow.hpp>

namespace ferry::blas {
namespace detail {

// `call` names the caller in tasks and errors.
void combine_vectors(flow& flow, std::string_view call, precision type, const untyped_scalar& alpha,
                     const untyped_input& x, const untyped_scalar& beta, const untyped_output& y, const options& given);
void multiply_vectors(flow& flow, precision type, bool conjugates, const untyped_input& x, const untyped_input& y,
                      const untyped_output& result, const options& given);
void measure_vector(flow& flow, precision type, const untyped_input& x, const untyped_output& result,
                    const options& given);

}  // namespace detail

/// y = x
template <element T>
void copy(flow& flow, const input<T, 1>& x, const data<T>& y, const options& given = {}) {
  detail::combine_vectors(flow, "copy", detail::precision_of<T>, {1}, detail::without_type(x), {0},
                          detail::without_type(y), given);
}

/// x = alpha x
template <element T>
void scal(flow& flow, const scalar<same<T>>& alpha, const data<T>& x, const options& given = {}) {
  detail::combine_vectors(flow, "scal", detail::precision_of<T>, alpha.erased(), detail::without_type(x), {0},
                          detail::without_type(x), given);
}

/// y = alpha x + y
template <element T>
void axpy(flow& flow, const scalar<same<T>>& alpha, const input<T, 1>& x, const data<T>& y, const options& given = {}) {
  detail::combine_vectors(flow, "axpy", detail::precision_of<T>, alpha.erased(), detail::without_type(x), {1},
                          detail::without_type(y), given);
}

/// y = alpha x + beta y
template <element T>
void axpby(flow& flow, const scalar<same<T>>& alpha, const input<T, 1>& x, const scalar<same<T>>& beta,
           const data<T>& y, const options& given = {}) {
  detail::combine_vectors(flow, "axpby", detail::precision_of<T>, alpha.erased(), detail::without_type(x),
                          beta.erased(), detail::without_type(y), given);
}

/// Overwrites the one element of `result` with xᵀ y. Nothing is conjugated.
template <element T>
void dot(flow& flow, const input<T, 1>& x, const input<T, 1>& y, const data<T>& result, const options& given = {}) {
  detail::multiply_vectors(flow, detail::precision_of<T>, false, detail::without_type(x), detail::without_type(y),
                           detail::without_type(result), given);
}

/// Overwrites the one element of `result` with xᴴ y, which for real vectors is xᵀ y.
template <element T>
void dotc(flow& flow, const input<T, 1>& x, const input<T, 1>& y, const data<T>& result, const options& given = {}) {
  detail::multiply_vectors(flow, detail::precision_of<T>, true, detail::without_type(x), detail::without_type(y),
                           detail::without_type(result), given);
}

/// Overwrites the one element of `result` with ‖x‖₂. No square overflows or underflows on the way.
template <class X, element T = std::remove_const_t<X>>
void nrm2(flow& flow, const data<X>& x, const data<real_of<T>>& result, const options& given = {}) {
  static_assert(std::is_same_v<const X, const T>);
  detail::measure_vector(flow, detail::precision_of<T>, detail::without_type(x), detail::without_type(result), given);
}

}  // namespace ferry::blas
