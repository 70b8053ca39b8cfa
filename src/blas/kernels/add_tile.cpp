#include <ferry/device/program.hpp>

#include "blas/build_trials.hpp"
#include "blas/kernels/tile_kernels.hpp"
#include "core/fail.hpp"
#include "device/queue_state.hpp"

namespace ferry::blas::detail {
namespace {

/// A complex element has two `parts`. `left_out` is 1 for the entries above the diagonal, and -1 for those below.
constexpr std::string_view add_tile_text = R"(
  FERRY_KERNEL void add_tile(FERRY_GLOBAL const {0}* a, FERRY_GLOBAL {0}* c, index_t m, index_t n, index_t lda,
                             index_t ldc, int parts, int left_out, {0} beta_real, {0} beta_imaginary) {{
    const index_t i = ferry_index(0), j = ferry_index(1);
    if (i >= m || j >= n || left_out * (j - i) > 0) return;
    a += parts * (i + j * lda);
    c += parts * (i + j * ldc);
    const int keeps = beta_real != 0 || beta_imaginary != 0;
    const {0} real = keeps ? c[0] : 0, imaginary = keeps && parts == 2 ? c[1] : 0;
    c[0] = a[0] + (beta_real * real - beta_imaginary * imaginary);
    if (parts == 2) c[1] = a[1] + (beta_real * imaginary + beta_imaginary * real);
  }})";

template <class Real>
const program& adding_program() {
  static const auto* const adding = new program{fmt::format(add_tile_text, sizeof(Real) == 4 ? "float" : "double")};
  return *adding;
}

template <class Real>
bool builds_on(const device& on) {
  static auto* const trials = new build_trials<error>{adding_program<Real>()};
  return trials->refusal_of(on).empty();
}

bool adds_by_kernel(const device& on) { return on.backend() == backend::cuda || on.backend() == backend::opencl; }

template <class Real>
void launch_add_tile(queue& on, const kernel_call& call, std::optional<triangle> part) {
  static const auto* const adding = new kernel{adding_program<Real>().kernel("add_tile")};
  const index_t m = call.c.rows, n = call.c.columns;
  const int left_out = !part ? 0 : part == triangle::lower ? 1 : -1;
  launch(on, *adding, grid{m, n}, static_cast<const Real*>(call.a.data), static_cast<Real*>(call.c.data), m, n,
         index_t{call.a.leading}, index_t{call.c.leading}, is_complex(call.type) ? 2 : 1, left_out,
         static_cast<Real>(call.beta.real()), static_cast<Real>(call.beta.imag()));
}

template <class T>
void add_tile_on_host(const kernel_call& call, std::optional<triangle> part, T beta) {
  const index_t m = call.c.rows;
  for (index_t j = 0; j < call.c.columns; ++j) {
    const T* from = static_cast<const T*>(call.a.data) + j * call.a.leading;
    T* to = static_cast<T*>(call.c.data) + j * call.c.leading;
    const range rows = {part == triangle::lower ? j : 0, part == triangle::upper ? j + 1 : m};
    for (index_t i = rows.begin; i < rows.end; ++i) to[i] = beta == T{} ? from[i] : from[i] + beta * to[i];
  }
}

template <class Real>
void add_tile_of(queue& on, const kernel_call& call, std::optional<triangle> part) {
  if (adds_by_kernel(on.device())) return launch_add_tile<Real>(on, call, part);
  ferry::detail::enqueue_call(on, [call, part] {
    const std::complex<Real> beta{call.beta};
    is_complex(call.type) ? add_tile_on_host(call, part, beta) : add_tile_on_host(call, part, beta.real());
  });
}

}  // namespace

bool can_add_tiles(const device& on, precision type) {
  return !adds_by_kernel(on) || (is_single(type) ? builds_on<float>(on) : builds_on<double>(on));
}

void add_tile(queue& on, const kernel_call& call, std::optional<triangle> part) {
  is_single(call.type) ? add_tile_of<float>(on, call, part) : add_tile_of<double>(on, call, part);
}

}  // namespace ferry::blas::detail
