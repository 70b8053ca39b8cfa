// Unmodified OpenMP programs under `ferry run --openmp`, against the same files on GCC's runtime.
#include <fmt/core.h>

#include <algorithm>

#include <ferry/backends/host.hpp>

#include "report.hpp"

namespace ferry::bench {
namespace {

void compare(const std::string& name, const std::string& program, const std::string& arguments) {
  const auto runs_per_second = [&](const std::string& before) {
    return [&, before] {
      return 1 / printed_by(fmt::format("OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS={} {} '{}' {}",
                                        host_topology().usable_cores, before, sibling(program).string(), arguments));
    };
  };
  const std::vector<double> rates =
      medians(5, {runs_per_second(fmt::format("'{}' run --openmp --", sibling("ferry").string())), runs_per_second(""),
                  runs_per_second("OMP_PROC_BIND=true OMP_WAIT_POLICY=active")});
  report({"OpenMP " + name, host_hardware(), "runs/s", rates[0], std::max(rates[1], rates[2]), "GCC's runtime"});
}

}  // namespace
}  // namespace ferry::bench

int main(int argc, char** argv) {
  return ferry::bench::run(argc, argv, [](std::span<const long> /*none*/) {
    using ferry::bench::compare;
    compare("stencil of tasks", "peer_gcc_openmp",
            fmt::format("stencil 100000 {}", ferry::host_topology().usable_cores));
    compare("tiled Cholesky", "peer_openmp_kernels", "cholesky");
    compare("parallel loop", "peer_openmp_kernels", "loop");
  });
}
