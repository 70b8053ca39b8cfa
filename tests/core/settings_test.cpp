#include <ferry/core/settings.hpp>

#include <cstdlib>

#include "core/configuration.hpp"
#include "support/errors.hpp"
#include "support/scoped_setting.hpp"

namespace ferry::test {
namespace {

std::size_t limit_of(const char* text) {
  const scoped_setting limit{"FERRY_DEVICE_MEMORY", text};
  return detail::current_configuration()->device_memory.of(std::size_t{8} << 30U);
}

TEST(settings, read_amounts_of_memory) {
  EXPECT_EQ(limit_of("64K"), 65536);
  EXPECT_EQ(limit_of("512M"), 536870912);
  EXPECT_EQ(limit_of("2G"), 2147483648);
  EXPECT_EQ(limit_of("50%"), 4294967296);
  EXPECT_EQ(limit_of("1000"), 1000);
  EXPECT_EQ(limit_of("100G"), 8589934592);
}

TEST(settings, take_words_in_any_case_and_between_blanks) {
  const scoped_setting route{"FERRY_MPI_ROUTE", " Staged "};
  const scoped_setting map{"FERRY_RANK_DEVICES", " ALL "};
  EXPECT_EQ(detail::current_configuration()->mpi_route, detail::route_choice::staged);
  EXPECT_EQ(detail::current_configuration()->rank_devices.rule, detail::rank_map::kind::all);
}

TEST(settings, refuse_a_bad_value_by_name_and_keep_the_old_one) {
  const scoped_setting workers{"FERRY_WORKERS", "3"};
  for (const char* bad : {"0", "-1", "two", "3x", "99999999999999999999999"})
    EXPECT_THAT([&] { configure("FERRY_WORKERS", bad); }, fails_with("FERRY_WORKERS", bad));
  for (const char* bad : {"lots", "-1G", "101%", "1e-323%", "0", "1e400", "nan"})
    EXPECT_THAT([&] { configure("FERRY_DEVICE_MEMORY", bad); }, fails_with("FERRY_DEVICE_MEMORY", bad));
  for (const char* bad : {"cuda:x", "cuda:-1", "cuda:0,,cuda:1"})
    EXPECT_THAT([&] { configure("FERRY_DEVICES", bad); }, fails_with("FERRY_DEVICES", bad));
  EXPECT_THAT([] { configure("FERRY_WORKER", "1"); }, fails_with("no setting named FERRY_WORKER"));
  EXPECT_EQ(detail::current_configuration()->workers, 3);
}

TEST(settings, help_lists_every_setting_with_its_value) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto ask = [] {
    configure("FERRY_WORKERS", "3");
    configure("FERRY_HELP", "1");
    detail::current_configuration();
    std::_Exit(0);
  };
  std::string all;
  for (const setting& each : settings()) all += each.name + (each.name == "FERRY_WORKERS" ? "=3.*" : ".*");
  EXPECT_EXIT(ask(), testing::ExitedWithCode(0), all);
}

}  // namespace
}  // namespace ferry::test
