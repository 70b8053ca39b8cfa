#include "device/statistics.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <system_error>
#include <vector>

#include "core/configuration.hpp"
#include "core/fail.hpp"
#include "core/report_path.hpp"
#include "device/energy_meter.hpp"

namespace ferry::detail {
namespace {

struct entry {
  std::string name;
  std::shared_ptr<device_counters> counters;
  std::optional<energy_meter> meter;
  std::optional<double> joules = {};
};

struct ledger {
  std::mutex mutex;
  std::vector<entry> entries;
  pid_t process = getpid();  ///< a forked child inherits the counts, and must not report them
};

/// Null until the first device is made. Never destroyed.
std::atomic<ledger*> the_ledger = nullptr;

std::string as_table(const std::vector<entry>& entries) {
  constexpr std::string_view row = "{:<14}{:>12}{:>18}{:>18}{:>12}{}\n";
  const bool metered = std::ranges::any_of(entries, [](const entry& each) { return each.joules.has_value(); });
  const char* rank = rank_from_launcher();
  std::string text = rank != nullptr ? fmt::format("Ferry statistics of rank {}\n", rank) : "Ferry statistics\n";
  text += fmt::format(row, "device", "tasks", "bytes_in", "bytes_out", "evictions", metered ? "        joules" : "");
  for (const auto& [name, counters, meter, joules] : entries) {
    const device_statistics done = counters->read();
    text += fmt::format(row, name, done.tasks, done.bytes_in, done.bytes_out, done.evictions,
                        joules ? fmt::format("{:>14.3f}", *joules) : "");
  }
  return text;
}

std::string as_json(const std::vector<entry>& entries) {
  std::string list;
  for (const auto& [name, counters, meter, joules] : entries) {
    const device_statistics done = counters->read();
    list += list.empty() ? "\n  " : ",\n  ";
    list += fmt::format(R"({{"name": "{}", "tasks": {}, "bytes_in": {}, "bytes_out": {}, "evictions": {}{}}})", name,
                        done.tasks, done.bytes_in, done.bytes_out, done.evictions,
                        joules ? fmt::format(R"(, "joules": {:.3f})", *joules) : "");
  }
  return "{\"devices\": [" + list + "\n]}\n";
}

void report(ledger& counts, const std::string& destination) {
  const std::scoped_lock lock{counts.mutex};
  if (destination == "1") {
    std::fputs(as_table(counts.entries).c_str(), stderr);
    return;
  }
  const std::string path = path_for_this_rank(destination);
  if (!(std::ofstream{path} << as_json(counts.entries) << std::flush))
    fail("cannot write the statistics to {}: {}", path, std::generic_category().message(errno));
}

/// A step of its own, since NVML may have ended by the time of the report.
void read_meters_at_exit() {
  ledger& counts = *the_ledger.load();
  if (counts.process != getpid()) return;
  const std::scoped_lock lock{counts.mutex};
  for (entry& each : counts.entries)
    if (each.meter) each.joules = std::exchange(each.meter, {})->joules();
}

/// Runs after the program's own static objects are destroyed, so that the last write-backs of their flows count.
[[gnu::destructor]] void report_at_exit() {
  ledger* counts = the_ledger.load();
  if (counts == nullptr || counts->process != getpid()) return;
  try {
    if (const std::string destination = current_configuration()->statistics; !destination.empty())
      report(*counts, destination);
  } catch (const std::exception& cause) {
    std::fprintf(stderr, "ferry: %s\n", cause.what());
  }
}

}  // namespace

std::shared_ptr<device_counters> make_counters(const std::string& device_name, std::string_view uuid) {
  static ledger* const counts = the_ledger = new ledger;
  // Starting NVML takes time.
  const bool wanted = !uuid.empty() && !current_configuration()->statistics.empty();
  const std::optional<energy_meter> meter = wanted ? energy_meter::of(uuid) : std::nullopt;
  if (meter) std::atexit(read_meters_at_exit);
  const std::scoped_lock lock{counts->mutex};
  return counts->entries.emplace_back(entry{device_name, std::make_shared<device_counters>(), meter}).counters;
}

}  // namespace ferry::detail
