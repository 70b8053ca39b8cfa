#pragma once

#include <string_view>

#include <ferry/blas/dense_call.hpp>
#include <ferry/core/error.hpp>

namespace ferry::blas {

/// The failure of potrf's tasks when the matrix has no Cholesky factor.
class not_positive_definite : public error {
 public:
  not_positive_definite(std::string_view name, index_t order);

  /// The size of the smallest leading block that is not positive definite.
  [[nodiscard]] index_t order() const { return order_; }

 private:
  index_t order_;
};

/// Submits tasks that overwrite one triangle of `a` with its Cholesky factor: L with A = L Lᴴ, or U with A = Uᴴ U.
/// Does not wait for them.
template <element T>
void potrf(flow& flow, triangle stored, const data<T, 2>& a, const options& given = {}) {
  detail::submit_dense(flow, {.what = detail::routine::potrf, .type = detail::precision_of<T>, .stored = stored}, {},
                       {}, a.erased(), given);
}

/// Submits tasks that overwrite each column of `b` with the solution of A x = b, given the factor from potrf.
template <element T>
void potrs(flow& flow, triangle stored, const input<T, 2>& factor, const data<T, 2>& b, const options& given = {}) {
  detail::submit_dense(flow, {.what = detail::routine::potrs, .type = detail::precision_of<T>, .stored = stored},
                       factor.erased(), {}, b.erased(), given);
}

}  // namespace ferry::blas
