// ferry::blas from C.
#include <ferry/blas.hpp>

#include "blas/calls.hpp"
#include "c/handles.hpp"

namespace ferry::c {
namespace {

using namespace blas::detail;  // NOLINT(google-build-using-namespace)

/// Throws unless the data has that rank, and numbers that a BLAS takes.
precision precision_in(ferry_data handle, int rank, std::string_view call) {
  const ferry_data_s& data = required(handle, "the data");
  const std::size_t part = data.element_size / (data.number == FERRY_COMPLEX ? 2 : 1);
  if (data.number < FERRY_REAL || (part != sizeof(float) && part != sizeof(double)))
    fail("{} needs real or complex numbers in single or double precision, which \"{}\" has not", call,
         name_of(data.slice));
  if (data.rank != rank)
    fail("{} needs \"{}\" to have the rank {}, and not {}", call, name_of(data.slice), rank, data.rank);
  return static_cast<precision>((data.number == FERRY_COMPLEX ? 2 : 0) + (part == sizeof(double) ? 1 : 0));
}

const data_slice& operand(ferry_data handle, int rank, precision type, std::string_view call) {
  if (precision_in(handle, rank, call) != type)
    fail("{} needs data of one precision, but that of \"{}\" differs", call, name_of(handle->slice));
  return handle->slice;
}

std::complex<double> factor(const void* given, precision type, bool is_real, const char* what) {
  const auto part = [&](int i) -> double {
    if (is_single(type)) return (&required(static_cast<const float*>(given), what))[i];
    return (&required(static_cast<const double*>(given), what))[i];
  };
  return {part(0), is_complex(type) && !is_real ? part(1) : 0};
}

/// A dense call as C gives it. What a routine lacks stays as it is here.
struct given_call {
  routine what;
  const void *alpha = nullptr, *beta = nullptr;
  ferry_data a = nullptr, b = nullptr, c = nullptr;
  const ferry_transpose& of_a = FERRY_NO_TRANSPOSE;
  const ferry_transpose& of_b = FERRY_NO_TRANSPOSE;
  const ferry_triangle& stored = FERRY_LOWER;
  const ferry_side& a_on = FERRY_LEFT;
  const ferry_diagonal& with = FERRY_STORED_DIAGONAL;
};

ferry_status submit_call(ferry_flow to, const given_call& given) {
  return guarded([&] {
    const routine what = given.what;
    const std::string_view name = blas::detail::name_of(what);
    const int rank = what == routine::gemv ? 1 : 2;
    const precision type = precision_in(given.c, rank, name);
    dense_call form{.what = what,
                    .type = type,
                    .of_a = choice<blas::transpose>(given.of_a, FERRY_CONJUGATE_TRANSPOSE, "the transpose of a"),
                    .of_b = choice<blas::transpose>(given.of_b, FERRY_CONJUGATE_TRANSPOSE, "the transpose of b"),
                    .stored = choice<blas::triangle>(given.stored, FERRY_UPPER, "the triangle"),
                    .a_on = choice<blas::side>(given.a_on, FERRY_RIGHT, "the side"),
                    .with = choice<blas::diagonal>(given.with, FERRY_UNIT_DIAGONAL, "the diagonal")};
    if (what < routine::potrf) form.alpha = factor(given.alpha, type, what == routine::herk, "alpha");
    if (what < routine::potrf && !has_triangular_input(what))
      form.beta = factor(given.beta, type, what == routine::herk || what == routine::her2k, "beta");
    const data_slice none;
    flow& into = flow_of(to);
    submit_dense(into, form, what == routine::potrf ? none : operand(given.a, 2, type, name),
                 takes_b(what) ? operand(given.b, rank, type, name) : none, given.c->slice, {.tile = to->tile});
  });
}

untyped_output vector_of(ferry_data handle, precision type, std::string_view call) {
  return untyped_output{operand(handle, 1, type, call)};
}

ferry_status submit_dot(ferry_flow flow, const char* call, bool conjugates, ferry_data x, ferry_data y,
                        ferry_data result) {
  return guarded([&] {
    const precision type = precision_in(x, 1, call);
    multiply_vectors(flow_of(flow), type, conjugates, vector_of(x, type, call), vector_of(y, type, call),
                     vector_of(result, type, call), {});
  });
}

}  // namespace
}  // namespace ferry::c

using namespace ferry::c;  // NOLINT(google-build-using-namespace)

ferry_status ferry_set_tile(ferry_flow flow, int64_t tile) {
  return guarded([&] {
    if (tile < 0) fail("a tile cannot have {} rows", tile);
    required(flow, "the flow").tile = tile;
  });
}

ferry_status ferry_gemm(ferry_flow flow, ferry_transpose of_a, ferry_transpose of_b, const void* alpha, ferry_data a,
                        ferry_data b, const void* beta, ferry_data c) {
  return submit_call(flow, {routine::gemm, alpha, beta, a, b, c, of_a, of_b});
}

ferry_status ferry_gemmt(ferry_flow flow, ferry_triangle triangle, ferry_transpose of_a, ferry_transpose of_b,
                         const void* alpha, ferry_data a, ferry_data b, const void* beta, ferry_data c) {
  return submit_call(flow, {routine::gemmt, alpha, beta, a, b, c, of_a, of_b, triangle});
}

ferry_status ferry_symm(ferry_flow flow, ferry_side side, ferry_triangle triangle, const void* alpha, ferry_data a,
                        ferry_data b, const void* beta, ferry_data c) {
  return submit_call(flow, {routine::symm, alpha, beta, a, b, c, {}, {}, triangle, side});
}

ferry_status ferry_hemm(ferry_flow flow, ferry_side side, ferry_triangle triangle, const void* alpha, ferry_data a,
                        ferry_data b, const void* beta, ferry_data c) {
  return submit_call(flow, {routine::hemm, alpha, beta, a, b, c, {}, {}, triangle, side});
}

ferry_status ferry_syrk(ferry_flow flow, ferry_triangle triangle, ferry_transpose of_a, const void* alpha, ferry_data a,
                        const void* beta, ferry_data c) {
  return submit_call(flow, {routine::syrk, alpha, beta, a, nullptr, c, of_a, {}, triangle});
}

ferry_status ferry_herk(ferry_flow flow, ferry_triangle triangle, ferry_transpose of_a, const void* alpha, ferry_data a,
                        const void* beta, ferry_data c) {
  return submit_call(flow, {routine::herk, alpha, beta, a, nullptr, c, of_a, {}, triangle});
}

ferry_status ferry_syr2k(ferry_flow flow, ferry_triangle triangle, ferry_transpose of_both, const void* alpha,
                         ferry_data a, ferry_data b, const void* beta, ferry_data c) {
  return submit_call(flow, {routine::syr2k, alpha, beta, a, b, c, of_both, {}, triangle});
}

ferry_status ferry_her2k(ferry_flow flow, ferry_triangle triangle, ferry_transpose of_both, const void* alpha,
                         ferry_data a, ferry_data b, const void* beta, ferry_data c) {
  return submit_call(flow, {routine::her2k, alpha, beta, a, b, c, of_both, {}, triangle});
}

ferry_status ferry_trmm(ferry_flow flow, ferry_side side, ferry_triangle triangle, ferry_transpose of_a,
                        ferry_diagonal diagonal, const void* alpha, ferry_data a, ferry_data b) {
  return submit_call(flow, {routine::trmm, alpha, nullptr, a, nullptr, b, of_a, {}, triangle, side, diagonal});
}

ferry_status ferry_trsm(ferry_flow flow, ferry_side side, ferry_triangle triangle, ferry_transpose of_a,
                        ferry_diagonal diagonal, const void* alpha, ferry_data a, ferry_data b) {
  return submit_call(flow, {routine::trsm, alpha, nullptr, a, nullptr, b, of_a, {}, triangle, side, diagonal});
}

ferry_status ferry_gemv(ferry_flow flow, ferry_transpose of_a, const void* alpha, ferry_data a, ferry_data x,
                        const void* beta, ferry_data y) {
  return submit_call(flow, {routine::gemv, alpha, beta, a, x, y, of_a});
}

ferry_status ferry_potrf(ferry_flow flow, ferry_triangle triangle, ferry_data a) {
  return submit_call(flow, {.what = routine::potrf, .c = a, .stored = triangle});
}

ferry_status ferry_potrs(ferry_flow flow, ferry_triangle triangle, ferry_data factor, ferry_data b) {
  return submit_call(flow, {.what = routine::potrs, .a = factor, .c = b, .stored = triangle});
}

ferry_status ferry_axpby(ferry_flow flow, const void* alpha, ferry_data x, const void* beta, ferry_data y) {
  return guarded([&] {
    const precision type = precision_in(y, 1, "axpby");
    combine_vectors(flow_of(flow), "axpby", type, {factor(alpha, type, false, "alpha")}, vector_of(x, type, "axpby"),
                    {factor(beta, type, false, "beta")}, vector_of(y, type, "axpby"), {});
  });
}

ferry_status ferry_dot(ferry_flow flow, ferry_data x, ferry_data y, ferry_data result) {
  return submit_dot(flow, "dot", false, x, y, result);
}

ferry_status ferry_dotc(ferry_flow flow, ferry_data x, ferry_data y, ferry_data result) {
  return submit_dot(flow, "dotc", true, x, y, result);
}

ferry_status ferry_nrm2(ferry_flow flow, ferry_data x, ferry_data result) {
  return guarded([&] {
    const precision type = precision_in(x, 1, "nrm2");
    measure_vector(flow_of(flow), type, vector_of(x, type, "nrm2"),
                   vector_of(result, is_single(type) ? precision::single : precision::twice, "nrm2"), {});
  });
}
