#include <gmock/gmock.h>

#include <string>
#include <utility>
#include <vector>

#include <ferry/core/version.hpp>

#include "command/support/process.hpp"

namespace ferry::command::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST(CommandLine, VersionIsTheLibrarys) {
  const outcome result = run({{"--version"}});
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.output, "ferry " + std::string(version()) + "\n");
}

TEST(CommandLine, EachCommandHasHelpEvenWhenASettingIsWrong) {
  const auto help = [](std::vector<std::string> arguments) {
    const outcome result = run({std::move(arguments), {{"FERRY_DEVICES", "nonsense"}}});
    EXPECT_EQ(result.status, 0) << result.errors;
    return result.output;
  };
  EXPECT_THAT(help({"--help"}), AllOf(HasSubstr("solve"), HasSubstr("info"), HasSubstr("FERRY_DEVICES")));
  EXPECT_THAT(help({"solve", "--help"}), AllOf(HasSubstr("--rhs"), HasSubstr("--output"), HasSubstr("Examples")));
  EXPECT_THAT(help({"info", "-h"}), HasSubstr("--json"));
}

TEST(CommandLine, AMistakeIsNamedAndNothingRuns) {
  const auto expect = [](std::vector<std::string> arguments, const std::string& message) {
    const outcome result = run({std::move(arguments)});
    EXPECT_EQ(result.status, 2) << message;
    EXPECT_EQ(result.output, "");
    EXPECT_THAT(result.errors, HasSubstr(message));
  };
  expect({}, "Usage");
  expect({"slove"}, "slove");
  expect({"info", "--jsno"}, "--jsno; see \"ferry info --help\"");
  expect({"solve", "A.mtx", "B.mtx"}, "B.mtx");
  expect({"solve", "A.mtx", "--size", "8"}, "--size");
  expect({"solve", "--rhs"}, "--rhs");
  expect({"solve", "--size", "0"}, "--size needs a positive whole number");
  expect({"solve", "--size=-3"}, "--size needs a positive whole number");
  expect({"solve", "--method", "lu"}, "--method needs cholesky or cg");
  for (const char* bad : {"0", "1", "nan", "1,5e-8"}) expect({"solve", "--tolerance", bad}, "--tolerance needs");
  expect({"run", "--blas=1", "true"}, "run takes only --openmp and --blas");
  expect({"run", "-4"}, "run takes only --openmp and --blas");
  expect({"solve", "--tile", "big"}, "--tile needs a positive whole number");
}

}  // namespace
}  // namespace ferry::command::test
