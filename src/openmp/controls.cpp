#include "openmp/controls.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>

#include <ferry/backends/host.hpp>

#include "core/configuration.hpp"
#include "openmp/refusal.hpp"

namespace ferry::openmp {
namespace {

/// Calls `take(value)`, in lower case and without spaces, if the variable is set. That returns false for a bad one.
template <class Take>
void read_variable(const char* name, Take take) {
  const char* const given = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  std::string value;
  for (const char each : std::string_view{given != nullptr ? given : ""})
    if (std::isspace(static_cast<unsigned char>(each)) == 0) value += static_cast<char>(std::tolower(each));
  if (!value.empty() && !take(std::string_view{value}))
    std::fprintf(stderr, "ferry: %s=%s makes no sense, and is ignored\n", name, given);
}

bool read_number(std::string_view text, int least, int& to) {
  int found = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), found);
  const bool is_good = failure == std::errc{} && end == text.end() && found >= least;
  if (is_good) to = found;
  return is_good;
}

bool read_schedule(std::string_view text, controls& to) {
  const bool says_monotonic = text.starts_with("monotonic:") || text.starts_with("static");
  text.remove_prefix(text.find(':') + 1);
  const std::size_t comma = text.find(',');
  constexpr std::string_view names[] = {"static", "dynamic", "guided", "auto"};
  const auto* const name = std::ranges::find(names, text.substr(0, comma));
  int chunk = name == names ? 0 : 1;
  if (name == std::end(names) || (comma != std::string_view::npos && !read_number(text.substr(comma + 1), 1, chunk)))
    return false;
  to.kind = static_cast<schedule>(name - names + 1);
  to.chunk = chunk;
  to.says_monotonic = says_monotonic;
  return true;
}

bool read_size(std::string_view text, std::size_t& to) {
  const std::size_t unit = std::string_view{"bkmg"}.find(text.back());
  int count = 0;
  if (!read_number(text.substr(0, text.size() - (unit != std::string_view::npos ? 1 : 0)), 1, count)) return false;
  to = static_cast<std::size_t>(count) << (10 * (unit != std::string_view::npos ? unit : 1));
  return true;
}

environment read_environment() {
  const auto settings = detail::current_configuration();
  const int threads = settings->workers != 0 ? settings->workers : host_topology().usable_cores;
  environment found{{threads, 1, schedule::dynamic, 1, false}, INT_MAX, 0, 0, settings->check};
  controls& initial = found.initial;
  int levels = 1;
  read_variable("OMP_NUM_THREADS", [&](std::string_view list) {
    std::vector<int> numbers;
    for (std::size_t first = 0; first <= list.size(); first = std::min(list.find(',', first), list.size()) + 1)
      if (!read_number(list.substr(first, list.find(',', first) - first), 1, numbers.emplace_back())) return false;
    if (numbers.size() > 1) levels = SHRT_MAX;
    initial.threads = numbers[0];
    found.threads_by_level = std::move(numbers);
    return true;
  });
  read_variable("OMP_NESTED", [&](std::string_view on) {
    levels = on == "true" ? SHRT_MAX : 1;
    return on == "true" || on == "false";
  });
  read_variable("OMP_DYNAMIC",
                [&](std::string_view on) { return (initial.may_adjust_threads = on == "true") || on == "false"; });
  read_variable("OMP_MAX_ACTIVE_LEVELS", [&](std::string_view most) { return read_number(most, 0, levels); });
  read_variable("OMP_THREAD_LIMIT", [&](std::string_view most) { return read_number(most, 1, found.thread_limit); });
  read_variable("OMP_MAX_TASK_PRIORITY",
                [&](std::string_view most) { return read_number(most, 0, found.highest_priority); });
  read_variable("OMP_SCHEDULE", [&](std::string_view text) { return read_schedule(text, initial); });
  read_variable("OMP_STACKSIZE", [&](std::string_view text) { return read_size(text, found.stack_size); });
  initial.most_active_levels = static_cast<short>(std::min<int>(levels, SHRT_MAX));
  return found;
}

}  // namespace

const environment& environment::get() {
  static const auto* const only = or_give_up([] { return new environment{read_environment()}; });
  return *only;
}

}  // namespace ferry::openmp
