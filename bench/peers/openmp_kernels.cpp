// Two OpenMP programs that compute, for GCC's runtime and for Ferry's.
// Usage: peer_openmp_kernels cholesky|loop. Prints the seconds that the second of two runs takes.
#include <cblas.h>
#include <omp.h>

#include <cmath>
#include <cstdio>
#include <random>
#include <string_view>
#include <vector>

extern "C" void dpotrf_(const char* triangle, const int* n, double* a, const int* leading, int* info, std::size_t);

namespace {

std::vector<double> random_values(std::size_t count) {
  std::mt19937_64 engine{count};
  std::vector<double> values(count);
  for (double& each : values) each = std::generate_canonical<double, 53>(engine);
  return values;
}

constexpr int n = 3072, side = 256, tiles = n / side;

void factor(double* a) {
  const auto tile = [a](int i, int j) { return a + std::ptrdiff_t{side} * (i + j * n); };
#pragma omp parallel
#pragma omp single
  for (int k = 0; k < tiles; ++k) {
    double* const pivot = tile(k, k);
#pragma omp task depend(inout : pivot[0])
    {
      int info = 0;
      dpotrf_("L", &side, pivot, &n, &info, 1);
    }
    for (int i = k + 1; i < tiles; ++i) {
      double* const left = tile(i, k);
#pragma omp task depend(in : pivot[0]) depend(inout : left[0])
      cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, side, side, 1, pivot, n, left, n);
      for (int j = k + 1; j <= i; ++j) {
        double *const right = tile(j, k), *const to = tile(i, j);
#pragma omp task depend(in : left[0], right[0]) depend(inout : to[0])
        i == j
            ? cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, side, side, -1, left, n, 1, to, n)
            : cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, side, side, side, -1, left, n, right, n, 1, to, n);
      }
    }
  }
}

/// Each of these returns its seconds, or NaN if its result is wrong.
double cholesky() {
  std::vector<double> before = random_values(std::size_t{n} * n);
  for (std::size_t i = 0; i < n; ++i) before[i * (n + 1)] += n;
  std::vector<double> a = before;
  const double start = omp_get_wtime();
  factor(a.data());
  const double seconds = omp_get_wtime() - start;
  for (std::size_t j = 0; j < n; ++j)
    if (!(std::abs(cblas_ddot(static_cast<int>(j + 1), &a[n - 1], n, &a[j], n) - before[n - 1 + j * n]) < 1e-9))
      return NAN;
  return seconds;
}

/// The arrays fit the caches, so starting and ending each region counts.
double loop() {
  constexpr std::size_t count = 1U << 16U, repeats = 10'000;
  const std::vector<double> x = random_values(count);
  std::vector<double> y(count);
  const double start = omp_get_wtime();
  for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
#pragma omp parallel for
    for (std::size_t i = 0; i < count; ++i) y[i] += 2 * x[i];
  }
  const double seconds = omp_get_wtime() - start;
  for (std::size_t i = 0; i < count; ++i)
    if (!(std::abs(y[i] - 2 * repeats * x[i]) < 1e-6)) return NAN;
  return seconds;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const auto run = std::string_view{argv[1]} == "cholesky" ? cholesky : loop;
  const double first = run(), second = run();
  std::printf("%.9f\n", second);
  return std::isnan(first + second) ? 1 : 0;
}
