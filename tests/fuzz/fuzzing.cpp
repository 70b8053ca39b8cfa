#include "fuzz/fuzzing.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/hash.hpp"
#include "core/unicode.hpp"

namespace ferry::fuzz {
namespace {

constexpr auto small_numbers = std::to_array<std::string_view>({"0", "1", "2", "3", "4", "-1", "-0", "0.5", "64"});
constexpr auto extreme_numbers = std::to_array<std::string_view>(
    {"2147483647", "2147483648", "4294967296", "9007199254740993", "9223372036854775807", "18446744073709551615",
     "18446744073709551616", "1e15", "1e308", "-1e308", "1e999", "5e-324", "nan", "inf"});

/// The position and size of what lies between two of the `separators`, around a byte.
std::pair<std::size_t, std::size_t> piece_at(std::string_view text, std::size_t at, std::string_view separators) {
  const std::size_t begin = text.substr(0, at).find_last_of(separators) + 1;
  return {begin, std::min(text.find_first_of(separators, at), text.size()) - begin};
}

}  // namespace

void mutate(std::string& input, const subject& of, std::uint64_t seed) {
  const auto below = [&](std::size_t count) { return (seed = detail::scramble(seed + 1)) % count; };
  const auto one_of = [&](const auto& list) { return std::string_view{list[below(list.size())]}; };
  const std::size_t at = below(input.size() + 1);
  const auto [word, word_size] = piece_at(input, at, " \n\r,:=[]{}\"");
  const auto [line, line_size] = piece_at(input, at, "\n");
  switch (below(8)) {
    case 0: input.replace(word, word_size, one_of(small_numbers)); break;
    case 1: input.replace(word, word_size, one_of(extreme_numbers)); break;
    case 2: input.replace(word, word_size, one_of(of.words)); break;
    case 3: input.insert(at, one_of(of.words)); break;
    case 4: input.replace(at, below(3), below(2), static_cast<char>(below(256))); break;
    case 5: input.erase(line, line_size + 1); break;
    case 6: input.resize(at); break;
    default: {
      const std::string_view donor = one_of(of.seeds);
      const auto [begin, size] = piece_at(donor, below(donor.size()), "\n");
      input.insert(line, donor.substr(begin, size + 1));
    }
  }
}

bool is_plain_text(std::string_view text) {
  while (!text.empty()) {
    const std::size_t size = detail::utf8_character_size(text);
    if (size == 0 || (size == 1 && text[0] < ' ' && text[0] != '\n')) return false;
    text.remove_prefix(size);
  }
  return true;
}

std::string file_with(std::string_view contents) {
  static const int file = ::memfd_create("input", MFD_CLOEXEC);
  const auto size = std::ssize(contents);
  require(::pwrite(file, contents.data(), contents.size(), 0) == size && ::ftruncate(file, size) == 0,
          "the input can be stored");
  return "/proc/self/fd/" + std::to_string(file);
}

}  // namespace ferry::fuzz
