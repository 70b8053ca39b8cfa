// The parsers of outside input, as subjects for libFuzzer (scripts/fuzz) and for the tests' seeded mutations.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <ferry/core/error.hpp>

namespace ferry::fuzz {

struct subject {
  /// Returns whether the input was accepted. Any exception is a finding.
  bool (*check)(std::string_view input);
  std::vector<std::string> seeds;  ///< inputs that are accepted
  std::vector<std::string> words;  ///< of the format
};

subject matrix_subject();
subject settings_subject();
subject trace_subject();

/// Changes one word, line or byte.
void mutate(std::string& input, const subject& of, std::uint64_t seed);

inline void require(bool holds, const char* invariant) {
  if (!holds) throw std::logic_error{std::string{"it does not hold that "} + invariant};
}

/// The message of the ferry::error that `action` throws, or an empty one if it throws none.
template <class Action>
std::string refusal_by(Action action) {
  try {
    action();
    return {};
  } catch (const error& refusal) {
    require(*refusal.what() != '\0', "an error has a message");
    return refusal.what();
  }
}

/// Whether it is UTF-8 with no control characters but line ends.
bool is_plain_text(std::string_view text);

/// A path from which `contents` can be read, until the next call.
std::string file_with(std::string_view contents);

}  // namespace ferry::fuzz
