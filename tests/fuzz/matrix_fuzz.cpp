// An input is read as a matrix, by both assemblies, and as a right-hand side.
#include <algorithm>
#include <cmath>

#include "command/dense/assemble.hpp"
#include "command/input/right_hand_side.hpp"
#include "command/sparse/assemble_sparse.hpp"
#include "fuzz/fuzzing.hpp"

namespace ferry::fuzz {
namespace {

using namespace command;

struct reading {
  std::string refusal;
  std::vector<double> values;
  index_t repeated_pairs = 0;

  friend bool operator==(const reading&, const reading&) = default;
};

void read_dense(line_reader& lines, const matrix_header& header, reading& to) {
  const assembly made = assemble(lines, header);
  const view<const double, 2> a = made.matrix.elements();
  for (index_t i = 0; i < header.rows; ++i) {
    require(a(i, i) > 0, "the diagonal is positive");
    for (index_t j = 0; j < i; ++j) require(a(i, j) == a(j, i), "the matrix is symmetric");
  }
  to.values.assign(a.data(), a.data() + a.size());
  to.repeated_pairs = made.repeated_pairs;
}

void read_sparse(line_reader& lines, const matrix_header& header, reading& to) {
  const auto [a, repeated_pairs] = assemble_sparse(lines, header);
  require(a.rows() == header.rows && a.row_offsets.front() == 0 && a.row_offsets.back() == std::ssize(a.values),
          "the offsets span the entries");
  to.values.resize(static_cast<std::size_t>(a.rows() * a.rows()));
  for (std::size_t row = 0, k = 0; row + 1 < a.row_offsets.size(); ++row) {
    for (index_t previous = -1; std::cmp_less(k, a.row_offsets[row + 1]); previous = a.columns[k++]) {
      require(previous < a.columns[k] && a.columns[k] < a.rows() && a.values[k] != 0, "rows are sorted and sparse");
      to.values[row + static_cast<std::size_t>(a.columns[k] * a.rows())] = a.values[k];
    }
  }
  to.repeated_pairs = repeated_pairs;
}

template <class Read>
reading reading_of(const std::string& path, std::size_t block_size, Read read) {
  reading result;
  text_input input{path, block_size};
  result.refusal = refusal_by([&] { read(input, result); });
  require(result.refusal.empty() || result.refusal.starts_with(path), "a refusal names the file");
  require(is_plain_text(result.refusal), "a refusal is plain text");
  for (const double each : result.values) require(std::isfinite(each), "values are finite");
  return result;
}

auto as_matrix(void (*read_entries)(line_reader&, const matrix_header&, reading&)) {
  return [read_entries](text_input& input, reading& to) {
    const memory_budget budget{std::size_t{1} << 18U};
    line_reader lines{input};
    const matrix_header header = read_header(lines);
    check_sparse_size(lines, header, budget);
    check_size(lines, header, budget);
    read_entries(lines, header, to);
  };
}

void as_right_hand_side(text_input& input, reading& to) {
  to.values = read_right_hand_side(input, 3);
  require(to.values.size() == 3, "a right-hand side has a value for each row");
}

/// The reading must not depend on how a pipe cuts the bytes, but that only the first block is searched for zeros.
template <class Read>
reading steady_reading_of(const std::string& path, std::size_t size, Read read) {
  reading whole = reading_of(path, size + 1, read);
  if (whole.refusal.find("is not text") == std::string::npos)
    require(reading_of(path, 1 + (size / 32) + (size % 7), read) == whole, "the size of a block makes no difference");
  return whole;
}

bool check_matrix_file(std::string_view input) {
  const std::string path = file_with(input);
  const reading dense = steady_reading_of(path, input.size(), as_matrix(read_dense));
  const reading sparse = reading_of(path, input.size() + 1, as_matrix(read_sparse));
  // Of several faults, they may name different ones.
  require(dense == sparse || (!dense.refusal.empty() && !sparse.refusal.empty()), "both assemblies agree");
  const reading column = steady_reading_of(path, input.size(), as_right_hand_side);
  return dense.refusal.empty() || column.refusal.empty();
}

std::string in_utf16(std::string_view ascii, bool big_endian) {
  std::string text = big_endian ? "\xfe\xff" : "\xff\xfe";
  for (const char each : ascii) text += big_endian ? std::string{'\0', each} : std::string{each, '\0'};
  return text;
}

}  // namespace

subject matrix_subject() {
  const std::string banner = "%%MatrixMarket matrix ";
  const std::string triangle = banner + "array real symmetric\r\n2 2\r\n4.000000D+00\r\n1.000000D-01\r\n4.000000D+00";
  return {check_matrix_file,
          {banner + "coordinate real symmetric\n% remark\n3 3 7\n1 1 4\n2 1 -1\n1 2 -1\n2 2 4\n2 3 .5\n3 3 2\n3 3 2\n",
           banner + "coordinate integer general\n3 3 6\n1, 1, 9\n3 1 1\n3 1 1\n1 3 2 # remark\n2.0 2 9\n3 3 +9\n",
           banner + "array real general\n2 2\n1.5+003 \xe2\x88\x92.5\n-.5\xc2\xa0 2e0\n", "\xef\xbb\xbf" + triangle,
           in_utf16(triangle, false), in_utf16(triangle, true), banner + "array real general\n3 1\n1\n2\n3\n",
           banner + "coordinate real general\n1 3 2\n1 3 1\n1 3 1\n", "1 2\n3\n"},
          {"coordinate",
           "array",
           "general",
           "symmetric",
           "hermitian",
           "skew-symmetric",
           "pattern",
           "complex",
           "%",
           "#",
           "\r",
           "\n",
           "\t",
           ",",
           "\x1a",
           "\xef\xbb\xbf",
           "\xe2\x88\x92",
           "\xc2\xa0",
           "1.#INF",
           "****",
           "BZh"}};
}

}  // namespace ferry::fuzz
