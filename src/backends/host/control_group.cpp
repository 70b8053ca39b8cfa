#include "backends/host/control_group.hpp"

#include <algorithm>
#include <fstream>
#include <string>

namespace ferry::detail {
namespace {

/// The number at `position` in a file. There is none for a missing file, or for "max" or -1, which mean no limit.
std::optional<double> number_in(const std::string& file, int position = 0) {
  std::ifstream input{file};
  double number = 0;
  for (int i = 0; i <= position; ++i) input >> number;
  return input && number > 0 && number < 0x1p62 ? std::optional{number} : std::nullopt;
}

template <class T>
void tighten(std::optional<T>& limit, T value) {
  limit = std::min(limit.value_or(value), value);
}

void read_group(const std::string& group, control_group_limits& limits) {
  const auto quota = [&](std::optional<double> time, std::optional<double> period) {
    if (time && period) tighten(limits.cores, *time / *period);
  };
  quota(number_in(group + "/cpu.max"), number_in(group + "/cpu.max", 1));
  quota(number_in(group + "/cpu.cfs_quota_us"), number_in(group + "/cpu.cfs_period_us"));
  for (const char* file : {"/memory.max", "/memory.limit_in_bytes"})
    if (const auto bytes = number_in(group + file)) tighten(limits.memory, static_cast<std::size_t>(*bytes));
}

}  // namespace

// Paths are joined as strings, since the operator / of GCC 12 aborts if it runs out of memory.
control_group_limits read_control_group_limits(const std::filesystem::path& root) {
  control_group_limits limits;
  std::ifstream groups{root.string() + "/proc/self/cgroup"};
  // Each line is "number:controllers:path". Version 2 has no controllers there, and is mounted at the top.
  for (std::string number, controllers, path;
       std::getline(groups, number, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    const auto has = [&](const std::string& name) {
      return ("," + controllers + ",").find("," + name + ",") != std::string::npos;
    };
    if (!controllers.empty() && !has("cpu") && !has("memory")) continue;
    const std::string top = root.string() + "/sys/fs/cgroup/" + controllers;
    path += '/';
    for (std::size_t end = 0; end != std::string::npos; end = path.find('/', end + 1))
      read_group(top + path.substr(0, end), limits);
  }
  return limits;
}

}  // namespace ferry::detail
