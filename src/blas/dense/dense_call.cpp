// Checks a dense call, and picks its algorithm.
#include "blas/dense/algorithms.hpp"
#include "core/fail.hpp"
#include "flow/data_owner.hpp"

namespace ferry::blas::detail {
namespace {

std::string shape_text(const matrix& of, index_t rows, index_t columns) {
  return of.is_vector() ? fmt::format("of length {}", rows) : fmt::format("{} x {}", rows, columns);
}

class call_check {
 public:
  explicit call_check(const matrix_call& call) : call_(call), name_(name_of(call.what)) {}

  void run() const {
    const routine what = call_.what;
    if (!call_.c || (what != routine::potrf && !call_.a) || (takes_b(what) && !call_.b))
      ferry::detail::fail("{} was given a handle to no data", name_);
    if (has_triangular_output(what)) require_square(call_.c);
    if (what == routine::potrf) return;
    if (is_rank_update(what) && call_.of_a != transpose::no && call_.of_a != mirror_of(what) && is_complex(call_.type))
      ferry::detail::fail("{} of complex matrices takes transpose::no or transpose::{}", name_,
                          is_hermitian(what) ? "conjugate" : "yes");
    require_shapes();
    require_apart(call_.a);
    if (call_.b) require_apart(call_.b);
  }

 private:
  void require_shapes() const {
    const index_t m = call_.c.rows(), n = call_.c.columns();
    if (has_symmetric_input(call_.what) || has_triangular_input(call_.what)) {
      require_square(call_.a);
      const index_t order = call_.a.rows();
      require_shape(call_.c, transpose::no, call_.a_on == side::left ? order : m, call_.a_on == side::left ? n : order,
                    call_.a);
      if (call_.b) require_shape(call_.b, transpose::no, m, n, call_.c);
      return;
    }
    require_shape(call_.a, call_.of_a, m, call_.depth(), call_.c);
    if (!call_.b) return;
    if (is_rank_update(call_.what)) return require_shape(call_.b, call_.of_a, m, call_.depth(), call_.a);
    require_shape(call_.b, call_.of_b, call_.depth(), n, call_.b.columns(call_.of_b) == n ? call_.a : call_.c);
  }

  void require_square(const matrix& one) const {
    if (one.rows() != one.columns())
      ferry::detail::fail("{} needs a square matrix, but \"{}\" is {} x {}", name_, one.name(), one.rows(),
                          one.columns());
  }

  /// The extents are those of op(one).
  void require_shape(const matrix& one, transpose op, index_t rows, index_t columns, const matrix& to_match) const {
    if (op != transpose::no) std::swap(rows, columns);
    if (one.rows() == rows && one.columns() == columns) return;
    ferry::detail::fail("{} needs \"{}\" to be {} to match \"{}\", but it is {}", name_, one.name(),
                        shape_text(one, rows, columns), to_match.name(), shape_text(one, one.rows(), one.columns()));
  }

  void require_apart(const matrix& read) const {
    if (share_elements(read.slice(), call_.c.slice()))
      ferry::detail::fail("{} was given an input and an output that overlap in \"{}\"", name_, call_.c.name());
  }

  const matrix_call& call_;
  std::string_view name_;
};

void drop_conjugation(dense_call& call) {
  if (is_hermitian(call.what)) call.what = static_cast<routine>(static_cast<int>(call.what) - 1);
  for (transpose* each : {&call.of_a, &call.of_b})
    if (*each == transpose::conjugate) *each = transpose::yes;
}

}  // namespace

void submit_dense(flow& flow, dense_call form, const data_slice& a, const data_slice& b, const data_slice& c,
                  const options& given) {
  submit_dense(flow, {form, a, b, c}, given);
}

void submit_dense(flow& flow, matrix_call call, const options& given) {
  call_check{call}.run();
  if (given.tile < 0) ferry::detail::fail("a tile cannot have {} rows", given.tile);
  if (call.c.rows() == 0 || call.c.columns() == 0) return;
  if (!is_complex(call.type)) drop_conjugation(call);

  if (call.what == routine::potrf) return submit_potrf(flow, call, given);
  if (call.alpha != 0.0 && call.depth() != 0)
    return has_triangular_input(call.what) ? submit_triangular(flow, call, given) : submit_product(flow, call, given);
  if (has_triangular_input(call.what)) call.beta = 0;
  if (call.beta != 1.0) submit_scaling(flow, call, given);
}

}  // namespace ferry::blas::detail
