// dgemm through the drop-in, with its cost model, against the host's BLAS alone. It also runs without a GPU.
// Usage: bench_gpu_dropin [LARGEST]
#include <fmt/core.h>

#include "fortran_gemm.hpp"

namespace ferry::bench {
namespace {

class shape_case {
 public:
  shape_case(int m, int n, int k)
      : m_(m), n_(n), k_(k), a_(operand(0, m, k)), b_(operand(1, k, n)), c_(operand(2, m, n)) {}

  /// For one call.
  double seconds(const fortran_gemm& gemm) {
    const auto calls = static_cast<int>(std::clamp(2e9 / operations(), 1.0, 1e5));
    return seconds_of([&] {
             for (int i = 0; i < calls; ++i) gemm(m_, n_, k_, a_.data(), b_.data(), 0, c_.data());
           }) /
           calls;
  }

  void check() const {
    require_samples(m_, n_, 1e-6, "the product", [&](index_t i, index_t j) {
      double sum = 0;
      for (index_t l = 0; l < k_; ++l) sum += a_.view()(i, l) * b_.view()(l, j);
      return (sum - c_.view()(i, j)) / (1 + std::abs(sum));
    });
  }

  [[nodiscard]] double operations() const { return 2.0 * m_ * n_ * k_; }

 private:
  static array<double, 2> operand(int which, int rows, int columns) {
    array<double, 2> made("operand", host(), {rows, columns}, layout::column_major);
    fill_operand(which, made.view());
    return made;
  }

  int m_, n_, k_;
  array<double, 2> a_, b_, c_;
};

std::uint64_t device_tasks() { return devices().empty() ? 0 : devices()[0].statistics().tasks; }

void measure(int largest) {
  const fortran_gemm own{"libopenblas.so.0"}, dropin{"libferry_dropin.so"};
  const std::string hardware = host_hardware() + (devices().empty() ? "" : ", " + devices()[0].model());
  // The largest first, since that starts the device.
  for (int n = largest; n >= 8; n /= 2) {
    for (const auto& [rows, columns, depth] : {std::array{n, n, n}, {n, n, 32}, {n, 32, n}}) {
      if (n <= 32 && (columns != n || depth != n)) continue;
      shape_case one{rows, columns, depth};
      // The model judges each side by two calls.
      for (int warming = 0; warming < 4; ++warming) one.seconds(dropin);
      one.check();
      const std::uint64_t tasks_before = device_tasks();
      const std::vector<double> times = medians(
          one.operations() > 1e11 ? 3 : 15, {[&] { return one.seconds(dropin); }, [&] { return one.seconds(own); }});
      const char* const where = device_tasks() == tasks_before ? "" : ", GPU";
      report({fmt::format("drop-in dgemm, {} x {} x {}{}", rows, columns, depth, where), hardware, "GFLOP/s",
              one.operations() / times[0] / 1e9, one.operations() / times[1] / 1e9, "OpenBLAS alone"});
      if (n == 32) break;
    }
  }
}

}  // namespace
}  // namespace ferry::bench

int main(int argc, char** argv) {
  return ferry::bench::run(argc, argv, [](std::span<const long> largest) {
    ferry::bench::measure(!largest.empty() ? static_cast<int>(largest[0]) : ferry::devices().empty() ? 2048 : 8192);
  });
}
