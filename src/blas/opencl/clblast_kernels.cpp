// The module with the tile kernels of OpenCL devices.
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>

#include <ferry/backends/opencl.hpp>
#include <ferry/device/copy.hpp>

#include "blas/kernels/by_precision.hpp"
#include "blas/kernels/tile_kernels.hpp"
#include "blas/opencl/placed_tile.hpp"
#include "core/fail.hpp"
#include "device/module.hpp"

namespace ferry::blas::detail::opencl {
namespace {

CLBlastTranspose native(transpose of) {
  return std::array{CLBlastTransposeNo, CLBlastTransposeYes, CLBlastTransposeConjugate}[static_cast<std::size_t>(of)];
}
CLBlastTriangle native(triangle of) { return of == triangle::lower ? CLBlastTriangleLower : CLBlastTriangleUpper; }
CLBlastSide native(side of) { return of == side::left ? CLBlastSideLeft : CLBlastSideRight; }
CLBlastDiagonal native(diagonal of) { return of == diagonal::unit ? CLBlastDiagonalUnit : CLBlastDiagonalNonUnit; }

#define FERRY_PLACE(of) of.buffer, of.offset, of.leading
#define FERRY_ALL(name, ...)                                                                                          \
  call_by_precision(call.type, CLBlastS##name, CLBlastD##name, CLBlastC##name, CLBlastZ##name, CLBlastLayoutColMajor, \
                    __VA_ARGS__, FERRY_PLACE(c), &commands, nullptr)
#define FERRY_COMPLEX(name, ...)                                                                               \
  call_by_width(call.type, CLBlastC##name, CLBlastZ##name, CLBlastLayoutColMajor, __VA_ARGS__, FERRY_PLACE(c), \
                &commands, nullptr)

CLBlastStatusCode call_clblast(cl_command_queue commands, const kernel_call& call, const placed_tile& a,
                               const placed_tile& b, const placed_tile& c) {
  const any_number alpha{call.alpha, call.type}, beta{call.beta, call.type};
  const std::size_t m = c.rows, n = c.columns, k = static_cast<std::size_t>(call.depth());
  const CLBlastTranspose of_a = native(call.of_a);
  const CLBlastTriangle stored = native(call.stored);
  const CLBlastSide a_on = native(call.a_on);
  switch (call.what) {
    case routine::gemm:
      return FERRY_ALL(gemm, of_a, native(call.of_b), m, n, k, alpha, FERRY_PLACE(a), FERRY_PLACE(b), beta);
    case routine::gemv: return FERRY_ALL(gemv, of_a, a.rows, a.columns, alpha, FERRY_PLACE(a), FERRY_PLACE(b), beta);
    case routine::symm: return FERRY_ALL(symm, a_on, stored, m, n, alpha, FERRY_PLACE(a), FERRY_PLACE(b), beta);
    case routine::hemm: return FERRY_COMPLEX(hemm, a_on, stored, m, n, alpha, FERRY_PLACE(a), FERRY_PLACE(b), beta);
    case routine::syrk: return FERRY_ALL(syrk, stored, of_a, n, k, alpha, FERRY_PLACE(a), beta);
    case routine::herk: return FERRY_COMPLEX(herk, stored, of_a, n, k, alpha, FERRY_PLACE(a), beta);
    case routine::syr2k: return FERRY_ALL(syr2k, stored, of_a, n, k, alpha, FERRY_PLACE(a), FERRY_PLACE(b), beta);
    case routine::her2k: return FERRY_COMPLEX(her2k, stored, of_a, n, k, alpha, FERRY_PLACE(a), FERRY_PLACE(b), beta);
    case routine::trmm: return FERRY_ALL(trmm, a_on, stored, of_a, native(call.with), m, n, alpha, FERRY_PLACE(a));
    case routine::trsm: return FERRY_ALL(trsm, a_on, stored, of_a, native(call.with), m, n, alpha, FERRY_PLACE(a));
    default: return CLBlastNotImplemented;
  }
}

#undef FERRY_PLACE
#undef FERRY_ALL
#undef FERRY_COMPLEX

/// CLBlast's gemv reads y even if beta is 0.
void clear_vector(queue& on, const kernel_call& call) {
  const index_t length = call.c.columns, stride = call.c.leading;
  const std::complex<double> zero;
  ferry::detail::fill(on, {call.c.data, &length, &stride, 1, size_of(call.type)}, &zero);
}

class clblast_kernels final : public tile_kernels {
 public:
  void run(queue& on, const kernel_call& call) const override {
    if (call.what == routine::gemv && call.beta == 0.0) clear_vector(on, call);
    const placed_tile a{on, call.a, call.type}, b{on, call.b, call.type};
    // CLBlast's trmm and trsm copy the output's buffer from its very start, and trsm writes all that back, over
    // whatever other queues have put there meanwhile.
    const placed_tile c{on, call.c, call.type, has_triangular_input(call.what)};
    const CLBlastStatusCode status = call_clblast(ferry::opencl::command_queue(on), call, a, b, c);
    if (status == CLBlastNoDoublePrecision) ferry::detail::fail("{} has no double precision", on.device().name());
    if (status != CLBlastSuccess)
      ferry::detail::fail("{} failed with CLBlast's status {}", name_of(call.what), static_cast<int>(status));
    c.write_back(on);
  }

  void potrf(queue& /*on*/, const kernel_call& /*call*/, std::function<void(int)> /*report*/) const override {
    ferry::detail::fail("CLBlast has no potrf");
  }
};

}  // namespace
}  // namespace ferry::blas::detail::opencl

FERRY_MODULE_ENTRY {
  return static_cast<ferry::blas::detail::tile_kernels*>(new ferry::blas::detail::opencl::clblast_kernels);
}
