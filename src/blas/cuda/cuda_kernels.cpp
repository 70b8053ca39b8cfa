// The module with the tile kernels of CUDA devices.
#include <ferry/backends/cuda.hpp>

#include "blas/cuda/handles.hpp"
#include "blas/cuda/pivot_check.hpp"
#include "blas/kernels/by_precision.hpp"
#include "blas/kernels/tile_kernels.hpp"
#include "core/fail.hpp"
#include "device/module.hpp"

namespace ferry::blas::detail::cuda {
namespace {

cublasOperation_t native(transpose of) {
  return std::array{CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C}[static_cast<std::size_t>(of)];
}
cublasFillMode_t native(triangle of) { return of == triangle::lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER; }
cublasSideMode_t native(side of) { return of == side::left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT; }
cublasDiagType_t native(diagonal of) { return of == diagonal::unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT; }

#define FERRY_ALL(name, ...) \
  call_by_precision(call.type, cublasS##name, cublasD##name, cublasC##name, cublasZ##name, handle, __VA_ARGS__)
#define FERRY_COMPLEX(name, ...) call_by_width(call.type, cublasC##name, cublasZ##name, handle, __VA_ARGS__)

cublasStatus_t call_cublas(cublasHandle_t handle, const kernel_call& call) {
  const any_number alpha{call.alpha, call.type}, beta{call.beta, call.type};
  const any_address a{call.a.data}, b{call.b.data}, c{call.c.data};
  const int m = call.c.rows, n = call.c.columns, k = call.depth();
  const int lda = call.a.leading, ldb = call.b.leading, ldc = call.c.leading;
  const cublasOperation_t of_a = native(call.of_a);
  const cublasFillMode_t stored = native(call.stored);
  const cublasSideMode_t a_on = native(call.a_on);
  switch (call.what) {
    case routine::gemm: return FERRY_ALL(gemm, of_a, native(call.of_b), m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
    case routine::gemv: return FERRY_ALL(gemv, of_a, call.a.rows, call.a.columns, alpha, a, lda, b, ldb, beta, c, ldc);
    case routine::symm: return FERRY_ALL(symm, a_on, stored, m, n, alpha, a, lda, b, ldb, beta, c, ldc);
    case routine::hemm: return FERRY_COMPLEX(hemm, a_on, stored, m, n, alpha, a, lda, b, ldb, beta, c, ldc);
    case routine::syrk: return FERRY_ALL(syrk, stored, of_a, n, k, alpha, a, lda, beta, c, ldc);
    case routine::herk: return FERRY_COMPLEX(herk, stored, of_a, n, k, alpha, a, lda, beta, c, ldc);
    case routine::syr2k: return FERRY_ALL(syr2k, stored, of_a, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
    case routine::her2k: return FERRY_COMPLEX(her2k, stored, of_a, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
    case routine::trmm:
      return FERRY_ALL(trmm, a_on, stored, of_a, native(call.with), m, n, alpha, a, lda, c, ldc, c, ldc);
    case routine::trsm: return FERRY_ALL(trsm, a_on, stored, of_a, native(call.with), m, n, alpha, a, lda, c, ldc);
    default: return CUBLAS_STATUS_NOT_SUPPORTED;
  }
}

#undef FERRY_ALL
#undef FERRY_COMPLEX

/// A std::complex needs only half the alignment of CUDA's, and a kernel that meets such an address loses the device.
void require_alignment(const kernel_call& call) {
  for (const operand& each : {call.a, call.b, call.c}) {
    if (reinterpret_cast<std::uintptr_t>(each.data) % size_of(call.type) != 0)
      ferry::detail::fail("{} on CUDA needs a matrix to start at a multiple of {} bytes", name_of(call.what),
                          size_of(call.type));
  }
}

class cuda_kernels final : public tile_kernels {
 public:
  void run(queue& on, const kernel_call& call) const override {
    require_alignment(call);
    check(call_cublas(ferry::detail::attachment<cublas>(on).handle(), call), name_of(call.what));
  }

  void potrf(queue& on, const kernel_call& call, std::function<void(int)> report) const override {
    require_alignment(call);
    auto& solver = ferry::detail::attachment<cusolver>(on);
    const operand& c = call.c;
    int elements = 0;
    check(call_by_precision(call.type, cusolverDnSpotrf_bufferSize, cusolverDnDpotrf_bufferSize,
                            cusolverDnCpotrf_bufferSize, cusolverDnZpotrf_bufferSize, solver.handle(),
                            native(call.stored), c.rows, any_address{c.data}, c.leading, &elements),
          "sizing the workspace of potrf");
    const any_address workspace{solver.workspace(on, static_cast<std::size_t>(elements) * size_of(call.type))};
    check(call_by_precision(call.type, cusolverDnSpotrf, cusolverDnDpotrf, cusolverDnCpotrf, cusolverDnZpotrf,
                            solver.handle(), native(call.stored), c.rows, any_address{c.data}, c.leading, workspace,
                            elements, solver.info()),
          "potrf");
    const index_t step = (index_t{c.leading} + 1) * (is_complex(call.type) ? 2 : 1);
    check(call_by_width(call.type, launch_pivot_check<float>, launch_pivot_check<double>, any_address{c.data}, c.rows,
                        step, solver.info(), ferry::cuda::stream(on)),
          "checking the pivots");
    solver.report_info(on, std::move(report));
  }
};

}  // namespace
}  // namespace ferry::blas::detail::cuda

FERRY_MODULE_ENTRY {
  return static_cast<ferry::blas::detail::tile_kernels*>(new ferry::blas::detail::cuda::cuda_kernels);
}
