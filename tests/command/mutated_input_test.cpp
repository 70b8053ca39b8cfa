// What scripts/fuzz checks, on a fixed set of inputs.
#include <gmock/gmock.h>

#include "fuzz/fuzzing.hpp"
#include "support/dice.hpp"

namespace ferry::command::test {
namespace {

void check_mutations(const fuzz::subject& subject, index_t usual_count) {
  for (const std::string& each : subject.seeds) EXPECT_TRUE(subject.check(each)) << each;
  index_t accepted = 0;
  index_t refused = 0;
  ferry::test::for_each_seed(usual_count, [&](ferry::test::dice& roll) {
    std::string input = roll.one_of(subject.seeds);
    for (index_t left = roll.between(1, 3); left > 0; --left)
      mutate(input, subject, static_cast<std::uint64_t>(roll.between(0, index_t{1} << 62U)));
    EXPECT_NO_THROW(++(subject.check(input) ? accepted : refused)) << testing::PrintToString(input);
  });
  EXPECT_GT(std::min(accepted, refused), (accepted + refused) / 50) << "the mutations reach too little";
}

TEST(MutatedInput, GivesASoundMatrixOrAnError) { check_mutations(fuzz::matrix_subject(), 2000); }
TEST(MutatedInput, GivesASoundSettingOrAnError) { check_mutations(fuzz::settings_subject(), 2000); }
TEST(MutatedInput, GivesASoundTraceOrAnError) { check_mutations(fuzz::trace_subject(), 2000); }

}  // namespace
}  // namespace ferry::command::test
