// These tests are linked with the drop-in. Its settings are read once, so each case is a process of its own.
#pragma once

#include <cblas.h>
#include <gmock/gmock.h>
#include <sys/mman.h>

#include <iostream>
#include <span>

#include "support/backends.hpp"
#include "support/dice.hpp"

namespace ferry::test {

using testing::ExitedWithCode;

inline constexpr const char* no_output = "^$";

/// Runs `check` in a fresh process with those settings, which ends with status 0 if it has passed.
[[noreturn]] inline void run_with(std::initializer_list<std::pair<const char*, const char*>> settings,
                                  const std::function<void()>& check) {
  for (const auto& [name, value] : settings) configure(name, value);
  check();
  // GoogleTest prints nothing in such a process.
  const testing::TestResult& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
  for (int part = 0; part < result.total_part_count(); ++part) std::cerr << result.GetTestPartResult(part);
  std::exit(testing::Test::HasFailure() ? 1 : 0);  // NOLINT(concurrency-mt-unsafe)
}

/// Zeros that take memory only where they are touched. The byte after the last may not be read.
inline std::span<double> before_a_guard_page(std::size_t count) {
  const std::size_t bytes = (count * sizeof(double) / 65536 + 1) * 65536;
  auto* first = static_cast<char*>(
      ::mmap(nullptr, bytes + 65536, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  ::mprotect(first + bytes, 65536, PROT_NONE);
  return {reinterpret_cast<double*>(first + bytes) - count, count};
}

struct block {
  double& operator()(index_t i, index_t j) const { return first[i + j * leading]; }
  double* first;
  int leading;
};

inline block random_block(int n, int leading) {
  const block made{before_a_guard_page(static_cast<std::size_t>(index_t{leading} * (n - 1) + n)).data(), leading};
  dice roll{static_cast<std::uint64_t>(leading)};
  for (int j = 0; j < n; ++j)
    for (int i = 0; i < n; ++i) made(i, j) = roll.real();
  return made;
}

inline void expect_product(int n, block a, block b, double beta, block c) {
  std::vector<double> expected, got;
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < n; ++i) {
      double& sum = expected.emplace_back(beta == 0 ? 0 : beta * c(i, j));
      for (int k = 0; k < n; ++k) sum += 2 * a(i, k) * b(k, j);
    }
  }
  cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 2, a.first, a.leading, b.first, b.leading, beta,
              c.first, c.leading);
  for (int j = 0; j < n; ++j)
    for (int i = 0; i < n; ++i) got.push_back(c(i, j));
  EXPECT_THAT(got, testing::Pointwise(testing::DoubleNear(1e-11), expected));
}

inline void expect_some_product(int n, double beta = 1) {
  expect_product(n, random_block(n, n), random_block(n, n + 1), beta, random_block(n, n + 2));
}

class dropin : public testing::Test {
 protected:
  dropin() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

class forced_offload : public dropin, public testing::WithParamInterface<backend> {
 protected:
  void SetUp() override {
    if (GetParam() == backend::cuda) require_gpu(backend::cuda);
  }

  /// The device must run at least `tasks`.
  static void expect_offloaded(std::uint64_t tasks, const std::function<void()>& check) {
    const auto on_device = [&] {
      check();
      EXPECT_GE(devices().at(0).statistics().tasks, tasks);
    };
    const std::string name = name_of_backend({GetParam(), 0}) + ":0";
    const auto run = [&] {
      run_with({{"FERRY_BLAS_THRESHOLD", "0"}, {"FERRY_BLAS_TILE", "4"}, {"FERRY_DEVICES", name.c_str()}}, on_device);
    };
    EXPECT_EXIT(run(), ExitedWithCode(0), no_output);
  }
};

}  // namespace ferry::test
