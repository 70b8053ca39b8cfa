#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <ferry/blas/cg.hpp>

#include "blas/cg/cg_tasks.hpp"
#include "blas/rows/arguments.hpp"
#include "core/fail.hpp"
#include "flow/ranks/agreement.hpp"

namespace ferry::blas {
namespace detail {
namespace {

using ferry::detail::fail;

void check_cg_arguments(const csr_matrix<double>& a, const data<const double>& b, const data<double>& x,
                        const cg_options& given) {
  if (a.extent(0) != a.extent(1))
    fail("cg needs a square matrix, but \"{}\" is {} x {}", a.label(), a.extent(0), a.extent(1));
  require_length("cg", without_type(b), a.extent(0));
  require_length("cg", without_type(x), a.extent(0));
  require_apart("cg", without_type(b), without_type(x));
  require_apart("cg", without_type(a.values()), without_type(x));
  if (!is_positive_and_finite(given.tolerance)) fail("cg needs a positive tolerance, not {}", given.tolerance);
  if (given.max_iterations < 0) fail("cg cannot be limited to {} iterations", given.max_iterations);
}

class cg_solver {
 public:
  cg_solver(flow& flow, const csr_matrix<double>& a, const data<const double>& b, const data<double>& x,
            const cg_options& given)
      : flow_(flow), a_(a), b_(b), given_(given), tasks_(flow, a, b, x, {given.tile, given.on}) {}

  /// The residual that the iterations keep up drifts away from b − A x. So they restart from that until it agrees.
  convergence solve() {
    cg_state state = initial_state();
    for (double previous = std::numeric_limits<double>::infinity();;) {
      tasks_.restart(state);
      state = checked(tasks_.fetch_state());
      const convergence reached{state.iterations, state.residual};
      if (reached.residual <= given_.tolerance) return reached;
      if (reached.iterations >= state.max_iterations) give_up(reached, false);
      if (reached.residual > std::exchange(previous, reached.residual) / 2) give_up(reached, true);
      state = iterate_until_stopped();
      state.target = reachable(given_.tolerance / 4);
    }
  }

 private:
  /// Further down, the iterations would only chase rounding errors until their scalars underflow.
  static double reachable(double target) { return std::max(target, std::numeric_limits<double>::epsilon() / 4); }

  cg_state initial_state() {
    const double norm = tasks_.fetch_norm_of_b().get()(0);
    if (!std::isfinite(norm)) fail("cg cannot solve for \"{}\": its norm is {}", b_.label(), norm);
    const double unit = norm == 0 ? 1 : std::ldexp(1.0, std::ilogb(norm));
    return {.unit = unit,
            .b_norm = norm == 0 ? 1 : norm / unit,
            .target = reachable(given_.tolerance),
            .max_iterations =
                given_.max_iterations != 0 ? given_.max_iterations : std::max<index_t>(10'000, 10 * a_.extent(0))};
  }

  /// Enough to keep the device busy while the host looks at a state and submits more. Up to two batches run in vain.
  [[nodiscard]] index_t iterations_per_batch() const {
    const index_t budget = index_t{1} << (tasks_.home().backend() == backend::cuda ? 28U : 18U);
    const index_t own = std::clamp<index_t>(budget / (a_.values().size() + (8 * a_.extent(0))), 1, 16);
    return std::ranges::min(ferry::detail::gather_numbers(*flow_.state(), "the choice of a batch", {own}))[0];
  }

  /// Always has the next batch submitted while it waits for one.
  cg_state iterate_until_stopped() {
    if (!batch_) {
      batch_ = flow_.record([&, iterations = iterations_per_batch()] {
        for (index_t k = iterations; k > 0; --k) tasks_.iterate();
      });
    }
    const auto submit_batch = [&] {
      flow_.replay(*batch_);
      return tasks_.fetch_state();
    };
    for (future<cg_state> older = submit_batch();;) {
      const cg_state state = checked(std::exchange(older, submit_batch()));
      if (state.status != cg_status::running) return state;
      if (given_.progress) given_.progress({state.iterations, state.residual});
    }
  }

  cg_state checked(const future<cg_state>& fetched) {
    const cg_state state = fetched.get()(0);
    if (state.status == cg_status::bad_diagonal) refuse_diagonal();
    if (state.status == cg_status::indefinite) {
      fail("\"{}\" is not positive definite: in iteration {}, CG found a direction p for which p' A p is not positive",
           a_.label(), state.iterations + 1);
    }
    if (state.status == cg_status::out_of_range) {
      fail(
          "CG broke down on \"{}\" after {} iterations: a value is NaN or beyond the range of double precision; the "
          "matrix is not finite, is singular, or needs scaling",
          a_.label(), state.iterations);
    }
    return state;
  }

  [[noreturn]] void refuse_diagonal() {
    const array<double> inverse = flow_.fetch(tasks_.inverse_diagonal()).get();
    index_t row = 0;
    while (is_positive_and_finite(inverse(row))) ++row;
    fail("CG needs a positive diagonal with finite reciprocals, but in row {} (counted from 0) of \"{}\" it is {:g}",
         row, a_.label(), 1 / inverse(row));
  }

  [[noreturn]] void give_up(const convergence& reached, bool stalled) const {
    constexpr double diverged = 1e8;  // it can grow by the square root of the condition number at most
    const char* advice = "allow more iterations or a larger tolerance";
    if (stalled) advice = "rounding errors keep it there, so the matrix is nearly singular or the tolerance too small";
    if (reached.residual > diverged) advice = "the matrix is singular, or nearly so";
    throw not_converged{
        fmt::format("CG did not converge on \"{}\": after {} iterations the relative residual is {:.2e}, and the "
                    "tolerance is {:g}; {}",
                    a_.label(), reached.iterations, reached.residual, given_.tolerance, advice),
        reached, stalled};
  }

  flow& flow_;
  const csr_matrix<double>& a_;
  const data<const double>& b_;
  const cg_options& given_;
  cg_tasks tasks_;
  std::optional<recording> batch_;
};

}  // namespace
}  // namespace detail

convergence cg(flow& flow, const csr_matrix<double>& a, const data<const double>& b, const data<double>& x,
               const cg_options& given) {
  detail::check_cg_arguments(a, b, x, given);
  return detail::cg_solver{flow, a, b, x, given}.solve();
}

}  // namespace ferry::blas
