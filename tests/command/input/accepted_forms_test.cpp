// One matrix, saved in the many ways that people and their programs save it.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <random>
#include <string>
#include <vector>

#include "command/input/entry_reader.hpp"
#include "command/support/reading.hpp"
#include "command/support/scratch_folder.hpp"

namespace ferry::command::test {
namespace {

constexpr const char* plain =
    "%%MatrixMarket matrix coordinate real symmetric\n3 3 5\n1 1 4\n2 1 -1\n2 2 5\n3 2 2\n3 3 6\n";

/// Small blocks put every line ending, mark and number across a boundary.
void expect_the_matrix(const std::string& text) {
  const matrix expected{{4, -1, 0}, {-1, 5, 2}, {0, 2, 6}};
  for (const std::size_t block_size : {1U, 2U, 7U, 4096U}) {
    EXPECT_EQ(read_matrix(text, block_size), expected) << "in blocks of " << block_size << ":\n" << text;
  }
}

std::string plain_with(std::string_view old, std::string_view replacement) {
  std::string text = plain;
  for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += replacement.size()) {
    text.replace(at, old.size(), replacement);
  }
  return text;
}

std::string file(std::string_view kind, std::string_view body) {
  return fmt::format("%%MatrixMarket matrix {}\n{}", kind, body);
}

TEST(Reader, ASymmetricFileMayStoreEitherTriangleOrSomeOfEach) {
  expect_the_matrix(plain);
  expect_the_matrix(file("coordinate real symmetric", "3 3 5\n1 1 4\n1 2 -1\n2 2 5\n2 3 2\n3 3 6\n"));
  expect_the_matrix(file("coordinate real symmetric", "3 3 5\n3 3 6\n1 2 -1\n3 2 2\n2 2 5\n1 1 4\n"));
}

TEST(Reader, BothTrianglesAreNeverDoubled) {
  for (const char* kind : {"coordinate real general", "coordinate real symmetric"}) {
    expect_the_matrix(file(kind, "3 3 7\n1 1 4\n2 1 -1\n1 2 -1\n2 2 5\n3 2 2\n2 3 2\n3 3 6\n"));
    expect_the_matrix(file(kind, "3 3 8\n1 1 4\n2 1 -1\n1 2 -1\n2 2 5\n3 2 .5\n2 3 2\n3 2 1.5\n3 3 6\n"));
  }
}

TEST(Reader, DuplicatesAreSummed) {
  expect_the_matrix(
      file("coordinate real symmetric", "3 3 9\n1 1 7\n2 1 -1\n2 2 5\n3 2 1\n3 1 8\n3 3 6\n1 1 -3\n3 2 1\n3 1 -8\n"));
}

TEST(Reader, AnArrayHoldsEveryColumnOrTheLowerTriangle) {
  expect_the_matrix(file("array real general", "3 3\n4\n-1\n0\n-1\n5\n2\n0\n2\n6\n"));
  expect_the_matrix(file("array integer general", "3 3\n4 -1 0\n-1 5 2\n0 2 6\n"));
  expect_the_matrix(file("array real symmetric", "3 3\n4\n-1\n0\n5\n2\n6\n"));
  expect_the_matrix(file("array real symmetric", "3 3\n4 -1 0\n5 2\n6\n"));
}

TEST(Reader, TheBannerMayBeSpelledInManyWays) {
  for (const char* banner :
       {"%%MATRIXMARKET MATRIX COORDINATE REAL SYMMETRIC", "%%matrixmarket Matrix Coordinate Integer Symmetric",
        "%MatrixMarket matrix coordinate double symmetric", "  %% MatrixMarket\tmatrix  coordinate real hermitian  ",
        "\n% MatrixMarket export\n%%MatrixMarket matrix coordinate real symmetric"}) {
    expect_the_matrix(plain_with("%%MatrixMarket matrix coordinate real symmetric", banner));
  }
}

TEST(Reader, LinesMayEndInAnyWayAndHaveBlankLinesAndCommentsBetween) {
  for (const char* ending : {"\r\n", "\r", "\r\r\n", "\n\n", " \t\n \n", "\n% größer\n", "\n# note\n", " % note\n"}) {
    expect_the_matrix(plain_with("\n", ending));
  }
  expect_the_matrix(plain_with("6\n", "6"));
  expect_the_matrix(plain_with("6\n", "6\r\n\x1a"));
}

TEST(Reader, FieldsMayBeSetApartByAnyBlanks) {
  for (const char* gap : {"\t", "    ", " \t "}) expect_the_matrix(plain_with(" ", gap));
  expect_the_matrix(plain_with("2 1 -1", "  2, 1, -1"));
}

TEST(Reader, NumbersMayComeFromFortranOrMatlab) {
  expect_the_matrix(plain_with("2 1 -1", "2 1 -0.1D+01"));
  expect_the_matrix(plain_with("3 2 2", "3.0000000e+00 2.0000000e+00 +2."));
}

TEST(Reader, TextMayBeCopiedFromAWebPage) {
  expect_the_matrix(plain_with(" ", "\u00a0"));
  expect_the_matrix(plain_with("-1", "\u221210e\u22121"));
}

TEST(Reader, AByteOrderMarkIsSkipped) {
  expect_the_matrix(std::string("\xef\xbb\xbf") + plain);
  expect_the_matrix(std::string("\xef\xbb\xbf\xef\xbb\xbf\xef\xbb\xbf") + plain);
  std::string little_endian = "\xff\xfe";
  std::string big_endian = "\xfe\xff";
  for (const char c : plain_with("\n", "\r\n")) {
    little_endian += {c, '\0'};
    big_endian += {'\0', c};
  }
  expect_the_matrix(little_endian);
  expect_the_matrix(big_endian);
}

TEST(Reader, TrianglesThatDifferByRoundingAreMadeEqual) {
  const matrix a = read_matrix(file("array real general", "2 2\n1\n0.3333333333333333\n0.333333333333333\n1\n"));
  EXPECT_EQ(a[0][1], a[1][0]);
  EXPECT_NEAR(a[0][1], 1.0 / 3, 1e-15);
}

/// Shuffled, each value split in two, and in a random triangle or in both.
std::string scrambled_file(const matrix& a, std::mt19937& random) {
  const bool symmetric = random() % 2 == 0;
  std::vector<std::string> entries;
  const auto store = [&](std::size_t i, std::size_t j) {
    const auto part = static_cast<double>(random() % 16) / 4;
    entries.push_back(fmt::format("{} {} {}", i + 1, j + 1, part));
    entries.push_back(fmt::format("{}\t{}\t{:E}", i + 1, j + 1, a[i][j] - part));
  };
  for (std::size_t i = 0; i < a.size(); ++i) {
    store(i, i);
    for (std::size_t j = 0; j < i; ++j) {
      const auto sides = symmetric ? random() % 3 : 0;
      if (sides != 1) store(i, j);
      if (sides != 2) store(j, i);
    }
  }
  std::ranges::shuffle(entries, random);
  return file(symmetric ? "coordinate real symmetric" : "coordinate real general",
              fmt::format("{0} {0} {1}\n{2}\n", a.size(), entries.size(), fmt::join(entries, "\r\n")));
}

TEST(Reader, RandomMatricesSurviveBeingScrambled) {
  for (std::uint32_t seed = 0; seed < 30; ++seed) {
    std::mt19937 random(seed);
    const matrix a = random_system(1 + (random() % 80), seed).a;
    const std::string text = scrambled_file(a, random);
    EXPECT_EQ(read_matrix(text, 100 + (random() % 5000)), a) << "seed " << seed;
  }
}

TEST(Reader, TheEntryStreamGivesWhatIsStoredWhateverTheSize) {
  scratch_folder folder;
  text_input input(folder.write(
      "A.mtx", file("coordinate real symmetric", "5000000000 5000000000 3\n5000000000 1 2\n1 7 3\n1 7 4\n")));
  line_reader lines(input);
  entry_reader entries(lines, read_header(lines));
  EXPECT_EQ(entries.next(), (entry{4'999'999'999, 0, 2}));
  EXPECT_EQ(entries.next(), (entry{0, 6, 3}));
  EXPECT_EQ(entries.next(), (entry{0, 6, 4}));
  EXPECT_EQ(entries.next(), std::nullopt);
}

}  // namespace
}  // namespace ferry::command::test
