#include <dlfcn.h>
#include <gmock/gmock.h>

#include <chrono>
#include <nlohmann/json.hpp>
#include <thread>

#include "device/device_state.hpp"
#include "device/energy_meter.hpp"
#include "device/statistics.hpp"
#include "flow/trace/shared_with_child.hpp"
#include "support/backends.hpp"

namespace ferry::test {
namespace {

[[noreturn]] void exit_with_three_gpus(const std::string& statistics) {
  dlopen(FERRY_MOCK_NVML, RTLD_NOW);  // its name is then taken, whatever else is installed
  configure("FERRY_STATS", statistics);
  detail::make_counters("metered", "\x01\xff\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f\x80");
  detail::make_counters("old", std::string(16, 'a'));
  detail::make_counters("foreign", std::string(16, 'b'));
  std::exit(0);  // NOLINT(concurrency-mt-unsafe)
}

TEST(energy, is_in_the_table_for_the_gpus_that_have_a_meter) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(exit_with_three_gpus("1"), testing::ExitedWithCode(0),
              "evictions +joules\nmetered( +0){4} +12.345\nold( +0){4}\nforeign( +0){4}\n$");
}

TEST(energy, is_in_the_json_for_those_gpus) {
  const shared_with_child file;
  EXPECT_EXIT(exit_with_three_gpus(file.path), testing::ExitedWithCode(0), "^$");
  const nlohmann::json listed = nlohmann::json::parse(contents_of(file.path)).at("devices");
  EXPECT_EQ(listed.at(0).at("joules"), 12.345);
  EXPECT_FALSE(listed.at(1).contains("joules") || listed.at(2).contains("joules"));
}

TEST(energy, goes_unmentioned_without_a_meter) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto leave = [] {
    configure("FERRY_STATS", "1");
    ::setenv("PMI_RANK", "3", 1);  // NOLINT(concurrency-mt-unsafe)
    detail::make_counters("foreign", std::string(16, 'b'));
    std::exit(0);  // NOLINT(concurrency-mt-unsafe)
  };
  EXPECT_EXIT(leave(), testing::ExitedWithCode(0), "^Ferry statistics of rank 3\n[^\n]*evictions\nforeign( +0){4}\n$");
}

using energy_on_cuda = with_cuda;

TEST_F(energy_on_cuda, rises_while_the_gpu_is_on) {
  const auto meter = detail::energy_meter::of(gpu().state().description().uuid);
  if (!meter) GTEST_SKIP() << "NVML has no meter for this GPU";
  for (int look = 0; look < 100 && meter->joules() == 0; ++look)
    std::this_thread::sleep_for(std::chrono::milliseconds{20});
  EXPECT_THAT(meter->joules(), testing::Optional(testing::AllOf(testing::Gt(0), testing::Lt(1e5))));
}

}  // namespace
}  // namespace ferry::test
