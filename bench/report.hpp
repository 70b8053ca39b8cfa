// Timing and reporting for all benchmarks.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace ferry::bench {

struct result {
  std::string name;
  std::string hardware;
  std::string unit;
  double ferry;
  double baseline;
  std::string baseline_name;
};

/// Prints a row of the table, and appends a line to the file that FERRY_BENCH_OUTPUT names, if it is set.
void report(const result& measured);

std::string host_hardware();

/// Throws unless a result that was computed is right.
void require(bool right, const std::string& what);

/// A file by its path from the folder of this program.
std::filesystem::path sibling(const std::string& name);
/// The number that a shell command prints. Throws if it fails.
double printed_by(const std::string& command);

/// A benchmark's main. It gets its arguments as numbers.
int run(int argc, char** argv, const std::function<void(std::span<const long>)>& benchmark);

template <class Work>
double seconds_of(Work&& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Takes turns among the measurements, so that all meet the same noise, and returns the median of each. A first round
/// warms up and is not counted.
std::vector<double> medians(int rounds, const std::vector<std::function<double()>>& measurements);

}  // namespace ferry::bench
