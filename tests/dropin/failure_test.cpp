#include <csignal>

#include <ferry/device/buffer.hpp>

#include "dropin/linked.hpp"

namespace ferry::test {
namespace {

constexpr const char* half_changed = "dgemm has failed with its output half changed";

[[noreturn]] void run_on_a_failing_device(const std::function<void()>& calls) {
  run_with({{"FERRY_DEVICES", "emulated:0"},
            {"FERRY_BLAS_THRESHOLD", "0"},
            {"FERRY_BLAS_TILE", "4"},
            {"FERRY_EMULATED_FAILURE_RATE", "0.01"}},
           calls);
}

TEST_F(dropin, goes_on_on_the_host_after_a_failure_that_has_cost_nothing) {
  const auto fail_by = [](const char* name, const char* value, double beta) {
    run_with({{"FERRY_DEVICES", "emulated:0"}, {"FERRY_BLAS_THRESHOLD", "0"}, {name, value}}, [=] {
      expect_some_product(20, beta);
      expect_some_product(20);
    });
  };
  EXPECT_EXIT(fail_by("FERRY_EMULATED_FAILURE_RATE", "1", 1), ExitedWithCode(0),
              "^ferry: BLAS calls stay on the host[^\n]*\n$");
  EXPECT_EXIT(fail_by("FERRY_DEVICE_MEMORY", "1K", 1), ExitedWithCode(0), "stay on the host.*FERRY_DEVICE_MEMORY");
}

TEST_F(dropin, never_returns_a_wrong_result_when_its_device_fails_midway) {
  const auto calls = [] {
    for (int left = 20; left > 0; --left) expect_some_product(20);
  };
  EXPECT_EXIT(run_on_a_failing_device(calls), testing::KilledBySignal(SIGABRT), half_changed);
}

// A device changes such an output in place, so the host could not start again from the old values.
TEST_F(dropin, does_not_repeat_a_failed_call_on_an_output_in_shared_memory) {
  const auto calls = [] {
    const buffer shared{devices().at(0), sizeof(double[20][20]), memory_kind::shared};
    const block a = random_block(20, 20), c{static_cast<double*>(shared.data()), 20};
    std::copy_n(a.first, 400, c.first);
    for (int left = 20; left > 0; --left) expect_product(20, a, a, 1, c);
  };
  EXPECT_EXIT(run_on_a_failing_device(calls), testing::KilledBySignal(SIGABRT), half_changed);
}

}  // namespace
}  // namespace ferry::test
