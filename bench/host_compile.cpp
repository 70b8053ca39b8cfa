// The time that g++ -O2 takes for the README's program, beside a file that only uses four standard headers.
#include <fmt/core.h>

#include "report.hpp"

namespace ferry::bench {
namespace {

double seconds_to_compile(const char* file) {
  const std::string command =
      fmt::format("cd '{}' && g++ -std=c++20 -O2 -Iinclude -c {} -o /dev/null && echo 0", FERRY_SOURCE, file);
  return seconds_of([&] { printed_by(command); });
}

void measure() {
  const std::vector<double> times = medians(5, {[] { return seconds_to_compile("examples/first_tasks.cpp"); },
                                                [] { return seconds_to_compile("bench/peers/standard_headers.cpp"); }});
  report({"compiling the first program", host_hardware(), "s", times[0], times[1], "four standard headers"});
}

}  // namespace
}  // namespace ferry::bench

int main(int argc, char** argv) {
  return ferry::bench::run(argc, argv, [](std::span<const long> /*none*/) { ferry::bench::measure(); });
}
