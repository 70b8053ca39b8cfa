// The cost of an empty task through the C API, against the same through C++.
#include <ferry/ferry.h>

#include <ferry/ferry.hpp>

#include "patterns.hpp"
#include "report.hpp"

namespace ferry::bench {
namespace {

constexpr std::size_t tasks = 400'000;

/// Both sides make their slices once, and then time `submit` for each task and one wait.
template <class Submit, class Wait>
double nanoseconds_per_task(Submit submit, Wait wait) {
  const double seconds = seconds_of([&] {
    for (std::size_t task = 0; task < tasks; ++task) submit(stencil_task::number(task));
    wait();
  });
  return seconds / tasks * 1e9;
}

double from_cpp(pattern kind, std::vector<cell>& cells) {
  flow flow{{.devices = std::vector<device>{}}};
  const data<cell> all = flow.adopt("cells", view<cell>(cells.data(), {cells.size()}));
  std::vector<data<cell>> tiles;
  for (std::size_t i = 0; i < cells.size(); ++i) tiles.push_back(all.slice({i, i + 1}));
  const auto submit = [&](const stencil_task& at) {
    if (kind == pattern::chain) return flow.task("chain", updates(tiles[0])).run([](view<cell> x) { ++x(0).value; });
    flow.task("stencil", reads(tiles[at.left]), reads(tiles[at.middle]), reads(tiles[at.right]),
              writes(tiles[at.result]))
        .run([](view<const cell> left, view<const cell> middle, view<const cell> right, view<cell> result) {
          result(0).value = left(0).value + middle(0).value + right(0).value;
        });
  };
  return nanoseconds_per_task(submit, [&] { flow.wait(); });
}

void succeed(ferry_status status) {
  if (status != FERRY_OK) require(false, ferry_last_error());
}

std::uint64_t& value_in(const ferry_view& tile) { return static_cast<cell*>(tile.data)->value; }

int increment(void* /*context*/, const ferry_view* views) { return ++value_in(views[0]), 0; }

int add_three(void* /*context*/, const ferry_view* views) {
  return value_in(views[3]) = value_in(views[0]) + value_in(views[1]) + value_in(views[2]), 0;
}

double from_c(pattern kind, std::vector<cell>& cells) {
  ferry_device only = nullptr;
  succeed(ferry_host(&only));
  const ferry_flow_options options{&only, 1, 0, 0, 0};
  const ferry_view memory{cells.data(), sizeof(cell), FERRY_OPAQUE, 1, {std::ssize(cells)}, {1}};
  ferry_flow flow = nullptr;
  ferry_data all = nullptr;
  succeed(ferry_flow_create(&options, &flow));
  succeed(ferry_data_adopt(flow, "cells", &memory, nullptr, nullptr, &all));
  std::vector<ferry_data> tiles(cells.size());
  for (std::int64_t i = 0; ferry_data & each : tiles) {
    const ferry_box part{{i}, {++i}};
    succeed(ferry_data_slice(all, &part, &each));
  }

  const bool is_chain = kind == pattern::chain;
  ferry_access accesses[4] = {{tiles[0], is_chain ? FERRY_UPDATES : FERRY_READS, 0, 0}};
  accesses[3].mode = FERRY_WRITES;
  ferry_task task{};
  task.label = "task";
  task.accesses = accesses;
  task.access_count = is_chain ? 1 : 4;
  task.host_body = is_chain ? increment : add_three;
  const auto submit = [&](const stencil_task& at) {
    if (std::size_t i = 0; !is_chain)
      for (const std::size_t tile : {at.left, at.middle, at.right, at.result}) accesses[i++].data = tiles[tile];
    succeed(ferry_submit(flow, &task));
  };
  const double each = nanoseconds_per_task(submit, [&] { succeed(ferry_flow_wait(flow)); });
  for (ferry_data tile : tiles) ferry_data_destroy(tile);
  ferry_data_destroy(all);
  succeed(ferry_flow_destroy(flow));
  return each;
}

void compare(pattern kind, const std::string& name) {
  const auto checked = [&](auto measure) {
    return [&, measure] {
      std::vector<cell> cells = random_cells();
      const double each = measure(kind, cells);
      require(is_result_of(kind, tasks, cells), name);
      return each;
    };
  };
  const std::vector<double> times = medians(11, {checked(from_c), checked(from_cpp)});
  report({"task from C, " + name, host_hardware(), "ns/task", times[0], times[1], "from C++"});
}

}  // namespace
}  // namespace ferry::bench

int main(int argc, char** argv) {
  return ferry::bench::run(argc, argv, [](std::span<const long> /*none*/) {
    ferry::bench::compare(ferry::bench::pattern::chain, "chain");
    ferry::bench::compare(ferry::bench::pattern::stencil, "stencil");
  });
}
