#include <gmock/gmock.h>

#include <csignal>

#include "command/support/process.hpp"

namespace ferry::command::test {
namespace {

TEST(Run, PassesArgumentsStatusAndSignalsThrough) {
  const outcome ended =
      run({{"run", "--", "sh", "-c", R"(printf '%s|' "$@"; exit 7)", "sh", "--help", "", "[a,b]", "--"}});
  EXPECT_EQ(ended.status, 7);
  EXPECT_EQ(ended.output, "--help||[a,b]|--|");
  EXPECT_EQ(ended.errors, "");
  EXPECT_EQ(run({{"run", "sh", "-c", "kill -TERM $$"}}).status, 128 + SIGTERM);
  EXPECT_EQ(run({{"run", "sh", "-c", "kill -PIPE $$"}}).status, 128 + SIGPIPE);
}

TEST(Run, SaysWhatKeepsItFromRunning) {
  const outcome missing = run({{"run", "--", "no-such-program"}});
  EXPECT_EQ(missing.status, 127);
  EXPECT_THAT(missing.errors, testing::HasSubstr("cannot run no-such-program"));
  EXPECT_EQ(run({{"run"}}).status, 2);
  EXPECT_THAT(run({{"run", "true"}, {{"FERRY_BLAS_TILE", "0"}}}).errors, testing::HasSubstr("FERRY_BLAS_TILE=0"));
}

TEST(Run, WarnsOfAProgramThatIsLinkedStatically) {
  EXPECT_THAT(run({{"run", "--", "/sbin/ldconfig", "--version"}}).errors, testing::HasSubstr("linked statically"));
}

TEST(Run, RefusesToTakeOverTheOpenMpOfAProgramThatIsLinkedStatically) {
  for (const char* program : {"/sbin/ldconfig", "ldconfig"}) {
    const outcome refused = run({{"run", "--openmp", "--", program, "--version"}, {{"PATH", "/absent:/sbin"}}});
    EXPECT_EQ(refused.status, 1);
    EXPECT_EQ(refused.output, "");
    EXPECT_THAT(refused.errors, testing::HasSubstr("is linked statically, so its OpenMP cannot be taken over"));
  }
}

}  // namespace
}  // namespace ferry::command::test
