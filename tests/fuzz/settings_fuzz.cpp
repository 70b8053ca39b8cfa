// An input is NAME=VALUE.
#include <algorithm>
#include <cctype>
#include <limits>

#include <ferry/core/settings.hpp>
#include <ferry/device/device.hpp>

#include "core/configuration.hpp"
#include "fuzz/fuzzing.hpp"

namespace ferry::fuzz {
namespace {

void check_ranges(const detail::configuration& parsed) {
  const auto [bytes, share] = parsed.device_memory;
  require((bytes > 0 && share == 0) || (bytes == 0 && share > 0 && share <= 1), "memory is a size or a share");
  require(parsed.workers >= 0 && parsed.workers <= detail::most_workers, "the workers are in range");
  require(parsed.window >= 1 && parsed.window <= detail::largest_window, "the window is in range");
  require(parsed.statistics.empty() || parsed.statistics == "1" || parsed.statistics.ends_with(".json"),
          "statistics go nowhere, to a table or to JSON");
  require(parsed.mpi_patience >= 0 && parsed.blas_tile <= std::numeric_limits<int>::max(), "counts fit an int");
  require(parsed.emulated_memory > 0, "an emulated device has memory");
  require(parsed.emulated_failure_rate >= 0 && parsed.emulated_failure_rate <= 1, "a chance is from 0 to 1");
}

void check_rank_map(const detail::rank_map& map) {
  require(map.entries.empty() != (map.rule == detail::rank_map::kind::listed), "only a list has entries");
  for (const std::vector<int>& entry : map.entries)
    for (const int each : entry)
      require(each >= 0 && std::count(entry.begin(), entry.end(), each) == 1, "a rank has each of its devices once");
}

void check_device_list(const std::vector<detail::device_choice>& list) {
  for (const auto& [backend, ordinal] : list) {
    require(!backend.empty() && ordinal.value_or(0) >= 0, "a device has a back end and no negative number");
    if (backend == "cuda" || backend == "hip" || backend == "sycl" || backend == "opencl") return;  // starts a driver
  }
  const std::string refusal = refusal_by([&] { require(devices().size() == list.size(), "each entry is a device"); });
  require(refusal.empty() || refusal.starts_with("FERRY_DEVICES"), "a refusal names the setting");
}

std::string in_capitals(std::string text) {
  for (char& each : text) each = static_cast<char>(std::toupper(static_cast<unsigned char>(each)));
  return text;
}

bool check_setting(std::string_view input) {
  const std::string name{input.substr(0, input.find('='))};
  const std::string value{input.substr(std::min(name.size() + 1, input.size()))};
  const std::vector<setting> before = settings();
  const auto known = std::ranges::find(before, name, &setting::name);

  const std::string refusal = refusal_by([&] { configure(name, value); });
  if (known == before.end()) {
    require(!refusal.empty(), "an unknown name is refused");
    return false;
  }
  require(refusal.empty() || refusal.find(name) != std::string::npos, "a refusal names the setting");
  require(
      settings()[static_cast<std::size_t>(known - before.begin())].value == (refusal.empty() ? value : known->value),
      "only a value that is accepted is kept");
  if (name != "FERRY_HELP") {  // which would print
    const auto parsed = detail::current_configuration();
    check_ranges(*parsed);
    check_rank_map(parsed->rank_devices);
    if (name == "FERRY_DEVICES" && parsed->devices) check_device_list(*parsed->devices);
  }
  if (!value.empty() && name != "FERRY_STATS") {
    require(refusal_by([&] { configure(name, " " + in_capitals(value) + "\t"); }).empty() == refusal.empty(),
            "capitals and blanks around a value make no difference");
  }
  configure(name, known->value);
  return refusal.empty();
}

}  // namespace

subject settings_subject() {
  subject made{check_setting,
               {},
               {"host",
                "emulated",
                "emulated:0,emulated:1",
                "cuda:0, opencl",
                "auto",
                "all",
                "own",
                "0,0,1+2,host",
                "staged",
                "direct",
                "1",
                "off",
                "0.25",
                "512M",
                "1.5 GiB",
                "50%",
                "run.json",
                ",",
                ":",
                "+",
                " "}};
  for (const setting& each : settings()) {
    for (const std::string& word : made.words) {
      if (!refusal_by([&] { configure(each.name, word); }).empty()) continue;
      made.seeds.push_back(each.name + "=" + word);
    }
    configure(each.name, each.value);
  }
  return made;
}

}  // namespace ferry::fuzz
