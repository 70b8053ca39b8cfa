// Whether the time and memory of `ferry solve` grow as its job does: a file, and one with ten times the data. Each
// figure is of the whole command, less that of a run on four rows.
#include <fmt/core.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <fstream>

#include "report.hpp"
#include "support/scratch_folder.hpp"

namespace ferry::bench {
namespace {

double solution_at(long row) { return std::sin(static_cast<double>(row * row % 1009)); }

/// Diffusion on a square grid, damped so that CG's steps do not grow with it. Nothing is held in memory, since a
/// child's peak is at least its parent's.
void write_system(const test::scratch_folder& folder, long side) {
  constexpr double diagonal = 4.02;
  std::ofstream a{folder.path("A")};
  std::ofstream b{folder.path("b")};
  const long rows = side * side;
  a << fmt::format("%%MatrixMarket matrix coordinate real symmetric\n{0} {0} {1}\n", rows, (3 * rows) - (2 * side));
  for (long row = 0; row < rows; ++row) {
    a << fmt::format("{0} {0} {1:.16e}\n", row + 1, diagonal);
    double sum = diagonal * solution_at(row);
    for (const long other : {row - side, row - 1, row + 1, row + side}) {
      if (other < 0 || other >= rows || (other / side != row / side && other % side != row % side)) continue;
      sum -= solution_at(other);
      if (other > row) a << fmt::format("{} {} {:.16e}\n", other + 1, row + 1, -1.0);
    }
    b << fmt::format("{:.16e}\n", sum);
  }
}

void check_solution(const std::string& path, long rows) {
  std::ifstream x{path};
  std::string heading;
  std::getline(std::getline(x, heading), heading);
  for (long row = 0; row < rows; ++row) {
    double value = 0;
    require(x >> value && std::abs(value - solution_at(row)) < 1e-4, fmt::format("row {} of {}", row + 1, rows));
  }
}

rusage usage_of(const std::string& command) {
  const std::array<const char*, 4> words{"sh", "-c", command.c_str(), nullptr};
  pid_t child = 0;
  int status = 0;
  rusage usage{};
  require(::posix_spawnp(&child, words[0], nullptr, nullptr, const_cast<char* const*>(words.data()), environ) == 0 &&
              ::wait4(child, &status, 0, &usage) == child && status == 0,
          command);
  return usage;
}

double seconds_in(const timeval& time) {
  return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_usec) / 1e6);
}

struct costs {
  double cpu_seconds, peak_bytes;
  double operations;
  double elements;  ///< of the matrix, as the method stores it
};

/// The quickest of some runs.
costs solve(const std::string& method, long side, int runs) {
  const test::scratch_folder folder;
  write_system(folder, side);
  costs best{.cpu_seconds = HUGE_VAL, .peak_bytes = 0, .operations = 0, .elements = 0};
  for (int run = 0; run < runs; ++run) {
    const rusage used =
        usage_of(fmt::format("cd '{}' && FERRY_DEVICES=host '{}' solve A --rhs b -o x --method {} --json >report",
                             folder.path(""), sibling("ferry").string(), method));
    check_solution(folder.path("x"), side * side);
    best.cpu_seconds = std::min(best.cpu_seconds, seconds_in(used.ru_utime) + seconds_in(used.ru_stime));
    best.peak_bytes = std::max(best.peak_bytes, 1024 * static_cast<double>(used.ru_maxrss));
  }
  const auto reported = [text = test::contents_of(folder.path("report"))](const std::string& key) {
    return std::stod(text.substr(text.find(':', text.find('"' + key + '"')) + 1));
  };
  best.operations = reported("gflops") * 1e9 * reported("seconds");
  best.elements = method == "cg" ? reported("entries") : std::pow(reported("rows"), 2);
  return best;
}

void compare(const std::string& method, long usual_side, long large_side, int large_runs) {
  const costs fixed = solve(method, 2, 3);
  const costs usual = solve(method, usual_side, 3);
  const costs large = solve(method, large_side, large_runs);
  const auto time_of = [&](const costs& of) { return 1e12 * (of.cpu_seconds - fixed.cpu_seconds) / of.operations; };
  const auto memory_of = [&](const costs& of) { return (of.peak_bytes - fixed.peak_bytes) / of.elements; };
  const std::string name = fmt::format("solve by {}, {} rows", method, large_side * large_side);
  const std::string baseline = fmt::format("{} rows", usual_side * usual_side);
  report({name + ", CPU time", host_hardware(), "ps/flop", time_of(large), time_of(usual), baseline});
  report({name + ", memory", host_hardware(), "B/entry", memory_of(large), memory_of(usual), baseline});
}

}  // namespace
}  // namespace ferry::bench

int main(int argc, char** argv) {
  return ferry::bench::run(argc, argv, [](std::span<const long> /*none*/) {
    ferry::bench::compare("cg", 236, 746, 3);
    ferry::bench::compare("cholesky", 64, 114, 1);
  });
}
