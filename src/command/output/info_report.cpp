#include "command/output/info_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <string_view>

#include <ferry/core/version.hpp>

#include "command/output/json.hpp"
#include "core/text.hpp"

namespace ferry::command {
namespace {

using detail::size_text;
using table = std::vector<std::vector<std::string>>;

/// A title over aligned columns.
std::string section(std::string_view title, const table& rows) {
  if (rows.empty()) return {};
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t column = 0; column + 1 < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  std::string text = fmt::format("\n{}\n", title);
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      text += fmt::format("  {:{}}", row[column], widths[column]);
    }
    text += '\n';
  }
  return text;
}

std::string memory_text(std::size_t all, std::size_t usable) {
  return usable < all ? fmt::format("{} (limit {})", size_text(all), size_text(usable)) : size_text(all);
}

std::vector<std::string> device_row(const device& each) {
  const char* unit = each.backend() == backend::host || each.backend() == backend::emulated ? "core" : "compute unit";
  if (each.backend() == backend::cuda) unit = "multiprocessor";
  return {each.name(), each.model(),
          fmt::format("{} {}{}", each.compute_units(), unit, each.compute_units() == 1 ? "" : "s"),
          memory_text(each.memory(), each.memory_limit())};
}

table topology_rows(const topology& machine) {
  return {{"packages", std::to_string(machine.packages)},
          {"NUMA nodes", std::to_string(machine.numa_nodes)},
          {"cores", std::to_string(machine.cores)},
          {"hardware threads", std::to_string(machine.hardware_threads)},
          {"allowed threads", machine.mask},
          {"CPU quota", machine.cpu_quota > 0 ? fmt::format("{:g} cores", machine.cpu_quota) : "none"},
          {"usable cores", std::to_string(machine.usable_cores)},
          {"memory", memory_text(machine.memory, machine.usable_memory)}};
}

/// Empty for a process that is alone.
table rank_rows(const json& ranks) {
  if (ranks.size() == 1 && ranks[0].at("local_ranks") == 1) return {};
  table rows{{"rank", "node", "on node", "threads", "cores", "devices"}};
  for (const json& each : ranks) {
    std::string devices;
    for (const json& one : each.at("devices")) {
      devices += (devices.empty() ? "" : ", ") + one.at("name").get<std::string>();
      if (one.at("ranks") == 1) continue;
      devices += fmt::format(" ({}, one of {} ranks)", size_text(one.at("memory_share").get<std::size_t>()),
                             one.at("ranks").dump());
    }
    if (devices.empty()) devices = each.at("error").is_null() ? "none" : "unknown";
    rows.push_back({each.at("rank").is_null() ? "?" : each.at("rank").dump(), each.at("node").get<std::string>(),
                    each.at("local_rank").dump() + " of " + each.at("local_ranks").dump(),
                    each.at("mask").get<std::string>(), each.at("usable_cores").dump(), devices});
  }
  return rows;
}

json topology_json(const topology& machine) {
  return {{"model", machine.model},
          {"packages", machine.packages},
          {"numa_nodes", machine.numa_nodes},
          {"cores", machine.cores},
          {"hardware_threads", machine.hardware_threads},
          {"mask", machine.mask},
          {"cpu_quota", machine.cpu_quota},
          {"usable_cores", machine.usable_cores},
          {"memory", machine.memory},
          {"usable_memory", machine.usable_memory}};
}

}  // namespace

std::string as_text(const info_report& report) {
  table devices;
  for (const device& each : report.devices) devices.push_back(device_row(each));
  table backends;
  for (const backend_status& each : report.backends) {
    backends.push_back({std::string(to_string(each.backend)), each.available ? "available" : "missing", each.detail});
  }
  table settings;
  for (const setting& each : report.settings) {
    settings.push_back({each.name, each.value.empty() ? fmt::format("not set ({})", each.fallback) : each.value});
  }
  return fmt::format("ferry {}\n", version()) + section("Devices", devices) + section("Back ends", backends) +
         section("Topology", topology_rows(report.topology)) + section("Ranks", rank_rows(report.ranks)) +
         section("Settings", settings);
}

std::string as_json(const info_report& report) {
  json devices = json::array();
  for (const device& each : report.devices) {
    devices.push_back({{"name", each.name()},
                       {"backend", to_string(each.backend())},
                       {"model", each.model()},
                       {"compute_units", each.compute_units()},
                       {"memory", each.memory()},
                       {"memory_limit", each.memory_limit()}});
  }
  json backends = json::array();
  for (const backend_status& each : report.backends) {
    backends.push_back({{"name", to_string(each.backend)}, {"available", each.available}, {"detail", each.detail}});
  }
  json settings = json::array();
  for (const setting& each : report.settings) {
    settings.push_back({{"name", each.name},
                        {"value", each.value.empty() ? json(nullptr) : json(each.value)},
                        {"default", each.fallback},
                        {"help", each.help}});
  }
  return json_line({{"version", version()},
                    {"devices", devices},
                    {"backends", backends},
                    {"topology", topology_json(report.topology)},
                    {"ranks", report.ranks},
                    {"settings", settings},
                    {"errors", report.errors}});
}

}  // namespace ferry::command
