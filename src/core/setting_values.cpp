#include "core/setting_values.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "core/fail.hpp"

namespace ferry::detail {
namespace {

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::string plain(std::string_view text) {
  std::string result{trimmed(text)};
  for (char& letter : result) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return result;
}

/// Removes a number from the front of `text`.
template <class Number>
std::optional<Number> take_number(std::string_view& text) {
  Number number{};
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (status != std::errc{}) return {};
  text = trimmed(text.substr(static_cast<std::size_t>(end - text.data())));
  return number;
}

template <class Number>
std::optional<Number> as_number(std::string_view text) {
  text = trimmed(text);
  const auto number = take_number<Number>(text);
  return text.empty() ? number : std::nullopt;
}

std::optional<bool> as_switch(std::string_view text) {
  const std::string word = plain(text);
  if (word == "1" || word == "on" || word == "true" || word == "yes") return true;
  if (word == "0" || word == "off" || word == "false" || word == "no") return false;
  return {};
}

std::optional<std::size_t> as_size(std::string_view text) {
  const std::string spelled = plain(text);
  std::string_view unit = spelled;
  const auto number = take_number<double>(unit);
  if (!number) return {};
  double bytes = *number;
  if (const auto power = unit.empty() ? std::string_view::npos : std::string_view{"kmgt"}.find(unit.front());
      power != std::string_view::npos) {
    bytes = std::ldexp(bytes, 10 * static_cast<int>(power + 1));
    unit.remove_prefix(unit.substr(1) == "ib" ? 2 : 1);
  }
  if ((unit.empty() || unit == "b") && bytes >= 1 && bytes < 0x1p62) return static_cast<std::size_t>(bytes);
  return {};
}

std::string parse_path(std::string_view text, std::string_view of) {
  const std::optional<bool> on = as_switch(text);
  if (on.value_or(false)) fail("expected the path of a {}, or 0 for none", of);
  return on ? "" : std::string{text};
}

std::vector<std::string_view> split_at(char separator, std::string_view text) {
  std::vector<std::string_view> parts;
  for (std::size_t begin = 0; begin <= text.size(); begin += parts.back().size() + 1)
    parts.push_back(text.substr(begin, text.find(separator, begin) - begin));
  return parts;
}

}  // namespace

std::size_t memory_amount::of(std::size_t capacity) const {
  return std::min(capacity, bytes != 0 ? bytes : static_cast<std::size_t>(share * static_cast<double>(capacity)));
}

bool parse_switch(std::string_view text) {
  if (const auto on = as_switch(text)) return *on;
  fail("expected 0 or 1");
}

std::uint64_t parse_count(std::string_view text, std::uint64_t least, std::uint64_t most) {
  if (const auto count = as_number<std::uint64_t>(text); count && least <= *count && *count <= most) return *count;
  fail("expected a whole number from {} to {}", least, most);
}

double parse_chance(std::string_view text) {
  if (const auto chance = as_number<double>(text); chance && 0 <= *chance && *chance <= 1) return *chance;
  fail("expected a number from 0 to 1");
}

std::size_t parse_size(std::string_view text) {
  if (const auto bytes = as_size(text)) return *bytes;
  fail("expected a size such as 64K, 512M or 2G");
}

memory_amount parse_memory_amount(std::string_view text) {
  text = trimmed(text);
  if (text.ends_with('%')) {
    const double share = as_number<double>(text.substr(0, text.size() - 1)).value_or(0) / 100;
    if (0 < share && share <= 1) return {.share = share};
  } else if (const auto bytes = as_size(text)) {
    return {.bytes = *bytes};
  }
  fail("expected a size such as 64K, 512M or 2G, or a share up to 100%");
}

std::vector<device_choice> parse_devices(std::string_view text) {
  std::vector<device_choice> choices;
  for (const std::string_view part : split_at(',', text)) {
    const std::string entry = plain(part);
    if (entry == "host") continue;

    const std::size_t colon = entry.find(':');
    device_choice choice{entry.substr(0, colon), {}};
    if (colon != std::string::npos) choice.ordinal = as_number<int>(entry.substr(colon + 1)).value_or(-1);
    if (choice.backend.empty() || choice.ordinal.value_or(0) < 0)
      fail("the entry \"{}\" is not a device; expected a list such as cuda:0,cuda:1, or host for none", entry);
    choices.push_back(std::move(choice));
  }
  return choices;
}

rank_map parse_rank_map(std::string_view text) {
  const std::string word = plain(text);
  if (word == "auto") return {};
  if (word == "all") return {rank_map::kind::all};
  if (word == "own") return {rank_map::kind::own};

  rank_map map{rank_map::kind::listed};
  for (const std::string_view entry : split_at(',', word)) {
    const std::size_t rank = map.entries.size();
    std::vector<int>& positions = map.entries.emplace_back();
    if (trimmed(entry) == "host") continue;
    for (const std::string_view part : split_at('+', entry)) {
      const int position = as_number<int>(part).value_or(-1);
      if (position < 0)
        fail("the entry \"{}\", for rank {}, is not a device's number; expected a list such as 0,0,1+2,host", entry,
             rank);
      if (std::ranges::count(positions, position) != 0)
        fail("the entry \"{}\", for rank {}, names device {} twice", entry, rank, position);
      positions.push_back(position);
    }
  }
  return map;
}

std::string parse_statistics(std::string_view text) {
  if (const auto on = as_switch(text)) return *on ? "1" : "";
  if (text.ends_with(".json")) return std::string{text};
  fail("expected 0, 1, or the name of a file that ends in .json");
}

route_choice parse_route(std::string_view text) {
  const std::string word = plain(text);
  if (word == "auto") return route_choice::automatic;
  if (word == "staged") return route_choice::staged;
  if (word == "direct") return route_choice::direct;
  fail("expected auto, staged or direct");
}

std::string parse_file(std::string_view text) { return parse_path(text, "file"); }
std::string parse_folder(std::string_view text) { return parse_path(text, "folder"); }

}  // namespace ferry::detail
