// The triad and a copy of 64 MiB on OpenCL from Julia, against the same from C++. JULIA names the program.
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <random>

#include <ferry/ferry.hpp>

#include "report.hpp"

namespace ferry::bench {
namespace {

constexpr index_t count = 8 << 20;
constexpr int repeats = 41;
constexpr const char* triad_text = R"(
  FERRY_KERNEL void triad(index_t n, FERRY_GLOBAL double* a, FERRY_GLOBAL const double* b, FERRY_GLOBAL const double* c) {
    const index_t i = ferry_index(0);
    if (i < n) a[i] = b[i] + 3 * c[i];
  })";

double seconds_from_cpp(const device& on, bool copies) {
  std::vector<double> values(2 * count);
  std::ranges::generate(values, [engine = std::mt19937{1}]() mutable { return static_cast<double>(engine()); });
  const view<double> own_b(values.data(), {count}), own_c(values.data() + count, {count});
  const array<double> a("a", on, {count}), b("b", on, {count}), c("c", on, {count});
  deep_copy(b, own_b);
  deep_copy(c, own_c);
  const kernel triad = program{triad_text}.kernel("triad");
  queue work{on};
  const auto run = [&] {
    if (copies) return deep_copy(a, own_b);
    launch(work, triad, grid{count}, count, a.data(), b.data(), c.data());
    work.wait();
  };
  const double seconds = medians(repeats, {[&] { return seconds_of(run); }})[0];
  const auto result = create_mirror_view_and_copy(a);
  for (index_t i = 0; i < count; ++i) require(result(i) == own_b(i) + (copies ? 0 : 3 * own_c(i)), "the result");
  return seconds;
}

void compare(const device& on, const std::string& julia, const std::string& name, int arrays) {
  const std::string command = fmt::format(
      "TRIAD='{0}' FERRY_DEVICES={1} FERRY_LIBRARY='{2}' '{3}' --project='{4}/julia' '{4}/bench/peers/julia.jl' {5} "
      "{6} {7}",
      triad_text, on.name(), sibling("../lib/libferry_c.so").string(), julia, FERRY_SOURCE, name, count, repeats);
  const std::vector<double> times =
      medians(3, {[&] { return printed_by(command); }, [&] { return seconds_from_cpp(on, name == "copy"); }});
  const double gigabytes = arrays * count * 8e-9;
  report({name + " from Julia, OpenCL", on.model(), "GB/s", gigabytes / times[0], gigabytes / times[1], "from C++"});
}

}  // namespace
}  // namespace ferry::bench

int main(int argc, char** argv) {
  return ferry::bench::run(argc, argv, [](std::span<const long> /*none*/) {
    const char* const julia = std::getenv("JULIA");  // NOLINT(concurrency-mt-unsafe)
    if (julia == nullptr || *julia == '\0') return fmt::print("(Julia is not installed; make test-julia does that)\n");
    ferry::configure("FERRY_DEVICES", "opencl:0");
    ferry::bench::compare(ferry::devices().front(), julia, "triad", 3);
    ferry::bench::compare(ferry::devices().front(), julia, "copy", 1);
  });
}
