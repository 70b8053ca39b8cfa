#include <ferry/core/settings.hpp>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <mutex>

#include "core/configuration.hpp"
#include "core/fail.hpp"
#include "core/setting_values.hpp"

namespace ferry {
namespace detail {
namespace {

struct definition {
  const char* name;
  const char* fallback;
  const char* help;
  void (*apply)(configuration&, std::string_view);
};

constexpr std::array definitions{
    definition{"FERRY_DEVICES", "every real accelerator",
               "The accelerators to use: a list such as cuda:0,cuda:1, hip:0, sycl:0, opencl:0 or emulated:0, or host "
               "for none",
               [](configuration& to, std::string_view text) { to.devices = parse_devices(text); }},
    definition{"FERRY_RANK_DEVICES", "auto",
               "Which of those each rank of a node gets: auto, all, own, or a list such as 0,0,1,1",
               [](configuration& to, std::string_view text) { to.rank_devices = parse_rank_map(text); }},
    definition{"FERRY_DEVICE_MEMORY", "90%", "The most memory to hold on each device: 64K, 512M, 2G or 50%",
               [](configuration& to, std::string_view text) { to.device_memory = parse_memory_amount(text); }},
    definition{"FERRY_WORKERS", "one for each usable core", "The host's threads for each flow, and for loops",
               [](configuration& to, std::string_view text) {
                 to.workers = static_cast<int>(parse_count(text, 1, most_workers));
               }},
    definition{"FERRY_WINDOW", "16384", "The most unfinished tasks and copies of a flow before submission blocks",
               [](configuration& to, std::string_view text) { to.window = parse_count(text, 1, largest_window); }},
    definition{"FERRY_STATS", "0", "Statistics at exit: 1 for a table on standard error, or FILE.json",
               [](configuration& to, std::string_view text) { to.statistics = parse_statistics(text); }},
    definition{"FERRY_TRACE", "0", "A file for a trace of all flows, which Perfetto and `ferry trace` read",
               [](configuration& to, std::string_view text) { to.trace = parse_file(text); }},
    definition{"FERRY_CHECK", "0", "1 turns wrong declarations of tasks into errors",
               [](configuration& to, std::string_view text) { to.check = parse_switch(text); }},
    definition{"FERRY_CACHE", "~/.cache/ferry", "The folder that keeps compiled source kernels, or 0 for none",
               [](configuration& to, std::string_view text) { to.cache = parse_folder(text); }},
    definition{"FERRY_MPI_ROUTE", "auto", "How device memory reaches MPI: auto, staged or direct",
               [](configuration& to, std::string_view text) { to.mpi_route = parse_route(text); }},
    definition{"FERRY_MPI_PATIENCE", "10",
               "The seconds that a request or a flow on ranks is waited for while an exception unwinds past it",
               [](configuration& to, std::string_view text) {
                 to.mpi_patience = static_cast<int>(parse_count(text, 0, 86400));
               }},
    definition{"FERRY_BLAS_THRESHOLD", "a cost model",
               "The drop-in offloads the calls whose dimensions are all at least this",
               [](configuration& /*read by the drop-in*/, std::string_view text) {
                 parse_count(text, 0, std::numeric_limits<int>::max());
               }},
    definition{"FERRY_BLAS_TILE", "by the problem", "The rows and columns of the drop-in's tiles",
               [](configuration& to, std::string_view text) {
                 to.blas_tile = parse_count(text, 1, std::numeric_limits<int>::max());
               }},
    definition{"FERRY_HELP", "0", "1 prints these settings on standard error at first use",
               [](configuration& to, std::string_view text) { to.help = parse_switch(text); }},
    definition{"FERRY_EMULATED_MEMORY", "1G", "The size of each emulated device",
               [](configuration& to, std::string_view text) { to.emulated_memory = parse_size(text); }},
    definition{"FERRY_EMULATED_SEED", "0", "If not 0, emulated devices delay operations at random, from this seed",
               [](configuration& to, std::string_view text) {
                 to.emulated_seed = parse_count(text, 0, std::numeric_limits<std::uint64_t>::max());
               }},
    definition{"FERRY_EMULATED_FAILURE_RATE", "0",
               "The chance that an emulated device refuses an operation, from 0 to 1",
               [](configuration& to, std::string_view text) { to.emulated_failure_rate = parse_chance(text); }},
};

void apply(const definition& setting, std::string_view text, configuration& to) {
  if (text.empty()) return;
  try {
    setting.apply(to, text);
  } catch (const error& cause) {
    fail("bad setting {}={}: {}", setting.name, text, cause.what());
  }
}

/// The values as text, and their parsed form while it is current. Any thread may use it.
class setting_store {
 public:
  setting_store() {
    for (std::size_t i = 0; i < definitions.size(); ++i)
      if (const char* value = std::getenv(definitions[i].name)) values_[i] = value;  // NOLINT(concurrency-mt-unsafe)
  }

  std::shared_ptr<const configuration> parsed() {
    const std::scoped_lock lock{mutex_};
    if (!parsed_) {
      print_help_if_asked();
      auto fresh = std::make_shared<configuration>();
      for (std::size_t i = 0; i < definitions.size(); ++i) apply(definitions[i], values_[i], *fresh);
      parsed_ = std::move(fresh);
    }
    return parsed_;
  }

  std::vector<setting> list() {
    const std::scoped_lock lock{mutex_};
    std::vector<setting> all;
    all.reserve(definitions.size());
    for (std::size_t i = 0; i < definitions.size(); ++i)
      all.push_back({definitions[i].name, values_[i], definitions[i].fallback, definitions[i].help});
    return all;
  }

  void copy_value(std::string_view name, char* to, std::size_t room) {
    const std::scoped_lock lock{mutex_};
    values_[position_of(name)].copy(to, room);
  }

  void set(std::string_view name, std::string_view value) {
    const std::size_t i = position_of(name);
    configuration trial;
    apply(definitions[i], value, trial);
    const std::scoped_lock lock{mutex_};
    values_[i] = value;
    parsed_.reset();
  }

 private:
  static std::size_t position_of(std::string_view name) {
    for (std::size_t i = 0; i < definitions.size(); ++i)
      if (name == definitions[i].name) return i;
    fail("there is no setting named {}; FERRY_HELP=1 lists them", name);
  }

  /// Comes before the other values are parsed, since help is most wanted when one of them is wrong.
  void print_help_if_asked() {
    configuration trial;
    const std::size_t help = position_of("FERRY_HELP");
    apply(definitions[help], values_[help], trial);
    if (!trial.help || std::exchange(help_printed_, true)) return;
    std::string text = "Ferry's settings, from the environment or ferry::configure:\n";
    for (std::size_t i = 0; i < definitions.size(); ++i)
      text += fmt::format("  {}{}{}\n      {}. Default: {}.\n", definitions[i].name, values_[i].empty() ? "" : "=",
                          values_[i], definitions[i].help, definitions[i].fallback);
    std::fputs(text.c_str(), stderr);
  }

  std::mutex mutex_;
  std::array<std::string, definitions.size()> values_;
  std::shared_ptr<const configuration> parsed_;
  bool help_printed_ = false;
};

/// Never destroyed, so that objects that outlive main may still ask.
setting_store& store() {
  static auto* const only = new setting_store;
  return *only;
}

}  // namespace

std::shared_ptr<const configuration> current_configuration() { return store().parsed(); }

}  // namespace detail

std::vector<setting> settings() { return detail::store().list(); }

void configure(std::string_view name, std::string_view value) { detail::store().set(name, value); }

}  // namespace ferry

/// For the drop-in, which looks for it by name and may have a C++ library of its own.
extern "C" void ferry_copy_blas_threshold(char* to, std::size_t room) {
  ferry::detail::store().copy_value("FERRY_BLAS_THRESHOLD", to, room);
}
