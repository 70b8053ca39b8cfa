// The cost of a host task, beside other runtimes, as the program grows, and with a trace.
#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <optional>

#include <ferry/ferry.hpp>

#include "patterns.hpp"
#include "report.hpp"

namespace ferry::bench {
namespace {

constexpr std::size_t tasks_per_run = 400'000;
constexpr std::size_t long_history = 10'000'000;
constexpr std::size_t many_tiles = 100'000;
constexpr int rounds = 7;

std::string name_of(pattern kind) { return kind == pattern::chain ? "chain" : "stencil"; }

/// One flow that goes on with a pattern from run to run.
class ferry_run {
 public:
  explicit ferry_run(pattern kind, std::size_t cells = 2 * stencil_width)
      : kind_(kind), cells_(random_cells(cells)), all_(flow_.adopt("cells", view<cell>(cells_.data(), {cells}))) {
    // Every cell becomes a live tile, also for a chain that goes on to use only one.
    for (std::size_t i = 0; i < cells; ++i) flow_.task("touch", updates(tile(i))).run([](view<cell> /*tile*/) {});
    flow_.wait();
  }

  double nanoseconds_per_task(std::size_t tasks = tasks_per_run) {
    const double seconds = seconds_of([&] {
      for (const std::size_t end = done_ + tasks; done_ < end; ++done_) submit(done_);
      flow_.wait();
    });
    return seconds / static_cast<double>(tasks) * 1e9;
  }

  void check() const { require(is_result_of(kind_, done_, cells_), name_of(kind_)); }

 private:
  [[nodiscard]] data<cell> tile(std::size_t i) const { return all_.slice({i, i + 1}); }

  void submit(std::size_t task) {
    if (kind_ == pattern::chain)
      return flow_.task("chain", updates(tile(0))).run([](view<cell> only) { ++only(0).value; });
    // The peers divide by a constant.
    const stencil_task at =
        cells_.size() == 2 * stencil_width ? stencil_task::number(task) : stencil_task::number(task, cells_.size() / 2);
    flow_.task("stencil", reads(tile(at.left)), reads(tile(at.middle)), reads(tile(at.right)), writes(tile(at.result)))
        .run([](view<const cell> left, view<const cell> middle, view<const cell> right, view<cell> result) {
          result(0).value = left(0).value + middle(0).value + right(0).value;
        });
  }

  pattern kind_;
  std::vector<cell> cells_;
  flow flow_{{.devices = std::vector<device>{}}};
  data<cell> all_;
  std::size_t done_ = 0;
};

struct peer {
  std::string name;
  std::string program;
  std::string environment = {};

  [[nodiscard]] double nanoseconds_per_task(pattern kind) const {
    constexpr std::size_t tasks = tasks_per_run / 4;
    const std::string command = fmt::format("{} '{}' {} {} {}", environment, sibling(program).string(), name_of(kind),
                                            tasks, host_topology().usable_cores);
    return printed_by(command) / tasks * 1e9;
  }
};

void compare_with_peers(pattern kind) {
  const std::string tuned = "OMP_PROC_BIND=true OMP_WAIT_POLICY=active";
  std::vector<peer> peers{{"GCC OpenMP", "peer_gcc_openmp"},
                          {"GCC OpenMP", "peer_gcc_openmp", tuned},
                          {"LLVM OpenMP", "peer_llvm_openmp"},
                          {"LLVM OpenMP", "peer_llvm_openmp", tuned},
                          {"StarPU", "peer_starpu", "STARPU_SILENT=1"},
                          {"Taskflow", "peer_taskflow"}};
  std::erase_if(peers, [](const peer& each) {
    const bool missing = !std::filesystem::exists(sibling(each.program));
    if (missing && each.environment.find("OMP") == std::string::npos) fmt::print("({} is not built)\n", each.name);
    return missing;
  });

  ferry_run own{kind};
  std::vector<std::function<double()>> measurements;
  measurements.reserve(peers.size() + 1);
  for (const peer& each : peers) measurements.emplace_back([&] { return each.nanoseconds_per_task(kind); });
  measurements.emplace_back([&] { return own.nanoseconds_per_task(); });
  const std::vector<double> times = medians(rounds, measurements);
  own.check();
  for (std::size_t i = 0; i < peers.size(); ++i) {
    double best = times[i];  // of a runtime's settings
    for (; i + 1 < peers.size() && peers[i + 1].name == peers[i].name; ++i) best = std::min(best, times[i + 1]);
    report({"host task, " + name_of(kind), host_hardware(), "ns/task", times.back(), best, peers[i].name});
  }
}

double resident_mebibytes() {
  double all = 0;
  double resident = 0;
  std::ifstream{"/proc/self/statm"} >> all >> resident;
  return resident * static_cast<double>(sysconf(_SC_PAGESIZE)) / (1U << 20U);
}

void grow(pattern kind) {
  const std::string name = "host task, " + name_of(kind);
  ferry_run small{kind};
  ferry_run old{kind};
  const double before = resident_mebibytes();
  old.nanoseconds_per_task(long_history);
  report({name + ", growth over 10^7", host_hardware(), "MiB", resident_mebibytes() - before, 64, "the allowance"});

  ferry_run wide{kind, many_tiles};
  const std::vector<double> times =
      medians(rounds, {[&] { return small.nanoseconds_per_task(); }, [&] { return old.nanoseconds_per_task(); },
                       [&] { return wide.nanoseconds_per_task(); }});
  for (const ferry_run* each : {&small, &old, &wide}) each->check();
  report({name + ", after 10^7 tasks", host_hardware(), "ns/task", times[1], times[0], "a young flow"});
  report({name + ", 100000 live tiles", host_hardware(), "ns/task", times[2], times[0], "32 tiles"});
}

/// Each run ends its flow, so that it pays for writing the whole trace.
void compare_with_trace(pattern kind, std::size_t tasks) {
  constexpr double allowance = 300;
  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / fmt::format("ferry-{}-{}.json", getpid(), name_of(kind));
  const auto nanoseconds_per_task = [&](const std::string& trace) {
    configure("FERRY_TRACE", trace);
    std::optional<ferry_run> run{kind};
    const double running = run->nanoseconds_per_task(tasks);
    run->check();
    return running + seconds_of([&] { run.reset(); }) / static_cast<double>(tasks) * 1e9;
  };
  const std::vector<double> times =
      medians(rounds, {[&] { return nanoseconds_per_task(path); }, [&] { return nanoseconds_per_task("0"); }});

  std::ifstream written{path};
  std::size_t slices = 0;
  for (std::string line; std::getline(written, line);)
    slices += line.find('"' + name_of(kind) + '"') != std::string::npos ? 1 : 0;
  std::filesystem::remove(path);
  require(slices == (rounds + 1) * tasks, "the trace");
  const std::string name = "host task, " + name_of(kind);
  report({name + ", traced", host_hardware(), "ns/task", times[0], times[1], "no trace"});
  report({name + ", cost of the trace", host_hardware(), "ns/task", times[0] - times[1], allowance, "the allowance"});
}

}  // namespace
}  // namespace ferry::bench

int main(int argc, char** argv) {
  using ferry::bench::pattern;
  return ferry::bench::run(argc, argv, [](std::span<const long> traced_tasks) {
    // With a number, only the trace is measured, in runs of that many tasks.
    const auto tasks =
        traced_tasks.empty() ? ferry::bench::tasks_per_run / 2 : static_cast<std::size_t>(traced_tasks[0]);
    for (const pattern kind : {pattern::chain, pattern::stencil}) ferry::bench::compare_with_trace(kind, tasks);
    if (!traced_tasks.empty()) return;
    for (const pattern kind : {pattern::chain, pattern::stencil}) ferry::bench::grow(kind);
    for (const pattern kind : {pattern::chain, pattern::stencil}) ferry::bench::compare_with_peers(kind);
  });
}
