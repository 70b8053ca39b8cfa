// Whether the planner's time and memory grow as its job does: each program at two sizes, the second with ten times the
// tasks and the tiles. Bodies only count, so nearly all of the cost is the runtime's.
#include <fmt/core.h>
#include <malloc.h>

#include <cmath>
#include <numeric>

#include <ferry/ferry.hpp>

#include "report.hpp"

namespace ferry::bench {
namespace {

using counts = view<index_t, 2>;

double heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

/// A square of cells, and tasks that each add 1 to one of them.
class tiled_job {
 public:
  tiled_job(index_t side, bool on_device)
      : cells_(static_cast<std::size_t>(side * side)),
        // It holds a quarter of the tiles.
        flow_{{.devices = on_device ? std::vector{make_emulated_device()} : std::vector<device>{},
               .device_memory = static_cast<std::size_t>(side * side) * 64}},
        all_(flow_.adopt("cells", counts(cells_.data(), {side, side}))) {}

  [[nodiscard]] index_t side() const { return all_.extent(0); }

  void add_to(index_t i, index_t j, range rows_read, range columns_read) {
    const auto task =
        flow_.task("count", reads(all_.slice(rows_read, columns_read)), updates(all_.slice({i, i + 1}, {j, j + 1})));
    if (flow_.devices().empty()) {
      task.run([](view<const index_t, 2> /*read*/, counts own) { ++own(0, 0); });
    } else {
      task.run([](queue& on, view<const index_t, 2> /*read*/, counts own) {
        parallel_for(on, "count", 1, [=](index_t /*only*/) { ++own(0, 0); });
      });
    }
    ++tasks_;
  }

  /// Returns the number of tasks.
  double finish() {
    flow_.wait();
    require(std::accumulate(cells_.begin(), cells_.end(), index_t{0}) == tasks_, "the counts");
    return static_cast<double>(tasks_);
  }

 private:
  std::vector<index_t> cells_;
  flow flow_;
  data<index_t, 2> all_;
  index_t tasks_ = 0;
};

/// Each task reads the cell above its own.
void wavefronts(tiled_job& job) {
  for (int sweep = 0; sweep < 3; ++sweep)
    for (index_t i = 1; i < job.side(); ++i)
      for (index_t j = 0; j < job.side(); ++j) job.add_to(i, j, {i - 1, i}, {j, j + 1});
}

/// Each task reads all of the row above its own, and then all of the column beside it.
void rows_then_columns(tiled_job& job) {
  for (index_t i = 1; i < job.side(); ++i)
    for (index_t j = 0; j < job.side(); ++j) job.add_to(i, j, {i - 1, i}, {0, job.side()});
  for (index_t j = 1; j < job.side(); ++j)
    for (index_t i = 0; i < job.side(); ++i) job.add_to(i, j, {0, job.side()}, {j - 1, j});
}

struct costs {
  double nanoseconds, bytes;  ///< for each task, and for each tile
};

costs costs_of(void (*program)(tiled_job&), index_t side, bool on_device) {
  double bytes = 0;
  const double nanoseconds = medians(3, {[&] {
                                       const double before = heap_bytes();
                                       tiled_job job{side, on_device};
                                       double tasks = 0;
                                       const double seconds = seconds_of([&] {
                                         program(job);
                                         bytes = heap_bytes() - before;
                                         tasks = job.finish();
                                       });
                                       return seconds / tasks * 1e9;
                                     }})[0];
  return {nanoseconds, bytes / static_cast<double>(side * side)};
}

void compare(const std::string& name, void (*program)(tiled_job&), index_t side, bool on_device) {
  const auto large_side = std::lround(static_cast<double>(side) * std::sqrt(10));
  const costs usual = costs_of(program, side, on_device), large = costs_of(program, large_side, on_device);
  const std::string label = fmt::format("{}, {} tiles", name, large_side * large_side);
  const std::string baseline = fmt::format("{} tiles", side * side);
  report({label + ", time", host_hardware(), "ns/task", large.nanoseconds, usual.nanoseconds, baseline});
  report({label + ", heap", host_hardware(), "B/tile", large.bytes, usual.bytes, baseline});
}

}  // namespace
}  // namespace ferry::bench

int main(int argc, char** argv) {
  using namespace ferry::bench;  // NOLINT(google-build-using-namespace)
  return run(argc, argv, [](std::span<const long> /*none*/) {
    compare("wavefronts", wavefronts, 100, false);
    compare("rows, then columns", rows_then_columns, 100, false);
    compare("wavefronts, evicting", wavefronts, 50, true);
  });
}
