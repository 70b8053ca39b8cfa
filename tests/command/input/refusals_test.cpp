#include <fmt/core.h>
#include <gmock/gmock.h>

#include <string>

#include "command/input/text_input.hpp"
#include "command/support/reading.hpp"
#include "command/support/scratch_folder.hpp"

namespace ferry::command::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

void expect_refusal(const std::string& text, int line, const std::string& cause) {
  EXPECT_THAT(refusal_of(text), AllOf(HasSubstr(fmt::format("A.mtx, line {}: ", line)), HasSubstr(cause))) << text;
}

std::string general(const std::string& body) { return "%%MatrixMarket matrix coordinate real general\n" + body; }

TEST(Refusal, OfAFileThatCannotBeOpenedGivesTheReason) {
  const scratch_folder folder;
  EXPECT_THAT(error_of([&] { const text_input input(folder.path("absent.mtx")); }),
              HasSubstr("absent.mtx\": No such file"));
  EXPECT_THAT(error_of([&] { const text_input input(folder.path(".")); }), HasSubstr("it is a folder"));
}

TEST(Refusal, OfAnotherKindOfFileSaysWhatItIs) {
  EXPECT_THAT(refusal_of(""), HasSubstr("the file is empty"));
  EXPECT_THAT(refusal_of("\x1f\x8b\x08 and so on"), HasSubstr("gzip"));
  EXPECT_THAT(refusal_of("MATLAB 5.0 MAT-file"), HasSubstr("mmwrite"));
  EXPECT_THAT(refusal_of(std::string(100, '\0')), HasSubstr("is not text"));
  expect_refusal("<!DOCTYPE html>\n", 1, "no Matrix Market banner");
  expect_refusal("% no banner\n1 1 1\n1 1 1\n", 2, "no Matrix Market banner");
}

TEST(Refusal, OfABannerNamesTheWord) {
  expect_refusal("%%MatrixMarket matrix coordinate pattern symmetric\n", 1, "pattern");
  expect_refusal("%%MatrixMarket matrix coordinate complex hermitian\n", 1, "complex");
  expect_refusal("%%MatrixMarket matrix coordinate real skew-symmetric\n", 1, "skew-symmetric");
  expect_refusal("%%MatrixMarket matrix sparse real general\n", 1, "\"sparse\" is unknown");
  expect_refusal("%%MatrixMarket matrix array text general\n", 1, "\"text\" is unknown");
  expect_refusal("%%MatrixMarket matrix array real symetric\n", 1, "\"symetric\" is unknown");
  expect_refusal("%%MatrixMarket matrix array real\n", 1, "a symmetry");
}

TEST(Refusal, OfABadSizeLineShowsTheRightForm) {
  for (const char* line : {"2 2\n", "2 2 2 2\n", "2 -2 2\n", "2.5 2 2\n", "rows columns entries\n"}) {
    expect_refusal(symmetric(line), 2, "ROWS COLUMNS ENTRIES");
  }
  expect_refusal(symmetric("2 3 1\n"), 2, "must be square");
  expect_refusal(general("2 3 1\n"), 2, "2 x 3, not square");
  expect_refusal(general("0 0 0\n"), 2, "empty");
}

TEST(Refusal, OfATooLargeMatrixComesFromTheSizeLine) {
  expect_refusal(symmetric("20000 20000 1\nnever read\n"), 2, "too large: it needs 2.98 GiB");
  expect_refusal(symmetric("4294967296 4294967296 1\n"), 2, "too large");
  expect_refusal(symmetric("9223372036854775807 9223372036854775807 1\n"), 2, "too large");
  expect_refusal(symmetric("99999999999999999999 99999999999999999999 1\n"), 2, "too large");
  expect_refusal("%%MatrixMarket matrix array real general\n4294967296 4294967296\n", 2, "too large");
}

TEST(Refusal, OfATruncatedFileCountsTheEntries) {
  expect_refusal(symmetric("% nothing more\n"), 2, "truncated");
  expect_refusal(symmetric("2 2 3\n1 1 1\n2 2 1\n"), 4, "truncated: it ends after 2 of the 3 entries");
  expect_refusal(symmetric("2 2 2\n1 1 1\n2 2"), 4, "truncated");
  expect_refusal(symmetric("2 2 2\n1 1 1\n2 2 1e"), 4, "truncated");
  expect_refusal(symmetric("1 1 9000000000000000000\n1 1 1\n"), 3, "truncated");
}

TEST(Refusal, MeetsEveryCutOfAFileInAFixedFormat) {
  const std::string text = symmetric("2 2 3\n1 1 4.000000e+01\n2 1 1.000000e+00\n2 2 3.250000e+12");
  EXPECT_EQ(read_matrix(text), (matrix{{40, 1}, {1, 3.25e12}}));
  for (std::size_t length = 0; length < text.size(); ++length) {
    EXPECT_THAT(refusal_of(text.substr(0, length)), HasSubstr("A.mtx")) << "cut at " << length;
  }
}

TEST(Refusal, MeetsACutWithinACharacterOfUtf16) {
  std::string text = "\xff\xfe";
  for (const char each : symmetric("1 1 1\n1 1 25\n")) text += {each, '\0'};
  EXPECT_EQ(read_matrix(text.substr(0, text.size() - 1)), (matrix{{25}}));
  EXPECT_THAT(refusal_of(text.substr(0, text.size() - 3)), HasSubstr("A.mtx is truncated"));
}

TEST(Refusal, OfExtraEntriesKeepsThemFromBeingDropped) {
  expect_refusal(symmetric("2 2 2\n1 1 1\n2 2 1\n\n2 1 0.5\n"), 6, "after the 2 entries");
  expect_refusal("%%MatrixMarket matrix array real symmetric\n2 2\n4\n1\n1\n4\n", 6, "call a full one general");
}

TEST(Refusal, MeetsATriangleThatIsWrittenByRows) {
  expect_refusal("%%MatrixMarket matrix array real symmetric\n3 3\n9\n1 9\n2 3 9\n", 4, "by columns");
}

TEST(Refusal, CountsLinesAlikeWhereverABlockEnds) {
  const std::string text = symmetric("2 2 2\r\n\r\n1 1 1\r\r2 2 -1\r");
  for (std::size_t block_size = 1; block_size <= text.size(); ++block_size) {
    EXPECT_THAT(error_of([&] { read_matrix(text, block_size); }), HasSubstr("line 6: ")) << block_size;
  }
}

TEST(Refusal, OfABadEntryShowsIt) {
  const auto expect = [](const std::string& line, const std::string& cause) {
    expect_refusal(symmetric("2 2 2\r\n\r\n1 1 1\r\n" + line + "\r\n"), 5, cause);
  };
  expect("0 1 1", "counts from 1");
  expect("3 1 1", "row 3 is out of range");
  expect("1 -1 1", "column -1 is out of range");
  expect("1.5 1 1", "\"1.5\" is not a row");
  expect("2 2", "the value is missing");
  expect("2 2 1 0", "\"0\" follows the value");
  expect("2 2 1,5", "write decimals with a point");
  expect("2 2 50%", "\"50%\" is not a number");
  expect("2 2 ******", "overflowed");
  expect("2 2 \x1b[0m", R"("\x1b[0m" is not a number)");
}

TEST(Refusal, MeetsEverySpellingOfANonFiniteValue) {
  for (const char* value : {"nan", "-NaN", "inf", "+Infinity", "1e999", "1D+400", "1.#INF", "-1.#IND00"}) {
    expect_refusal(symmetric(fmt::format("1 1 1\n1 1 {}\n", value)), 3, "not finite");
  }
  expect_refusal(symmetric("1 1 2\n1 1 1e308\n1 1 1e308\n"), 4, "not finite");
}

TEST(Refusal, OfAnUnsymmetricMatrixNamesBothEntries) {
  const std::string body = "2 2 4\n1 1 9\n1 2 1\n2 1 1.001\n2 2 9\n";
  const std::string cause = "not symmetric: entry (2, 1) is 1.001, but entry (1, 2) is 1;";
  expect_refusal(general(body), 4, cause);
  expect_refusal(symmetric(body), 4, cause);
  expect_refusal(general("2 2 3\n1 1 9\n2 2 9\n2 1 1\n"), 5, "must say \"symmetric\"");
}

TEST(Refusal, OfAnUnsymmetricMatrixDoesNotDependOnItsScale) {
  expect_refusal(general("3 3 5\n1 1 1e30\n2 2 1e-30\n3 3 1e-30\n3 2 1e-31\n2 3 2e-31\n"), 6, "not symmetric");
}

TEST(Refusal, OfADiagonalThatIsNotPositiveNeedsNoFactorisation) {
  expect_refusal(symmetric("2 2 2\n2 2 -3\n1 1 1\n"), 3, "not positive definite: its diagonal entry (2, 2) is -3");
  EXPECT_THAT(refusal_of(symmetric("2 2 1\n1 1 1\n")), AllOf(HasSubstr("(2, 2) is 0"), Not(HasSubstr("line"))));
}

}  // namespace
}  // namespace ferry::command::test
