#include "report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include <ferry/backends/host.hpp>

namespace ferry::bench {

void report(const result& measured) {
  const double ratio = measured.ferry / measured.baseline;
  fmt::print("{:<44}{:>10.4g}{:>10.4g}  {:<9}{:>7.2f}  {}\n", measured.name, measured.ferry, measured.baseline,
             measured.unit, ratio, measured.baseline_name);
  std::fflush(stdout);
  const char* path = std::getenv("FERRY_BENCH_OUTPUT");  // NOLINT(concurrency-mt-unsafe)
  if (path == nullptr) return;
  std::ofstream file{path, std::ios::app};
  file
      << fmt::format(
             R"({{"name": "{}", "hardware": "{}", "unit": "{}", "ferry": {:.5g}, "baseline": {:.5g}, "baseline_name": "{}", "ratio": {:.4g}}})",
             measured.name, measured.hardware, measured.unit, measured.ferry, measured.baseline, measured.baseline_name,
             ratio)
      << '\n';
  if (!file.flush()) throw std::runtime_error{fmt::format("cannot write to {}", path)};
}

std::string host_hardware() {
  const topology machine = host_topology();
  return fmt::format("{}, {} cores", machine.model, machine.usable_cores);
}

void require(bool right, const std::string& what) {
  if (!right) throw std::runtime_error{"wrong result: " + what};
}

std::filesystem::path sibling(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / name;
}

double printed_by(const std::string& command) {
  std::FILE* output = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor)
  std::array<char, 64> line{};
  const bool printed = output != nullptr && std::fgets(line.data(), line.size(), output) != nullptr;
  require(output != nullptr && pclose(output) == 0 && printed, command);
  return std::stod(line.data());
}

int run(int argc, char** argv, const std::function<void(std::span<const long>)>& benchmark) {
  try {
    std::vector<long> numbers;
    for (const char* each : std::span{argv, static_cast<std::size_t>(argc)}.subspan(1))
      numbers.push_back(std::stol(each));
    benchmark(numbers);
    return 0;
  } catch (const std::exception& cause) {
    std::fprintf(stderr, "%s: %s\n", argv[0], cause.what());
    return 1;
  }
}

std::vector<double> medians(int rounds, const std::vector<std::function<double()>>& measurements) {
  for (const auto& each : measurements) each();
  std::vector<std::vector<double>> samples(measurements.size());
  for (int round = 0; round < rounds; ++round)
    for (std::size_t i = 0; i < measurements.size(); ++i) samples[i].push_back(measurements[i]());
  std::vector<double> middles;
  for (std::vector<double>& each : samples) {
    std::ranges::sort(each);
    middles.push_back(each[each.size() / 2]);
  }
  return middles;
}

}  // namespace ferry::bench
