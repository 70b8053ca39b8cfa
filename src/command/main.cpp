// The command line. CLI11 is slow to compile, so no other source file includes it.
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <exception>
#include <new>
#include <span>
#include <string>

#include <ferry/core/version.hpp>

#include "command/info.hpp"
#include "command/launch.hpp"
#include "command/output/stream.hpp"
#include "command/run.hpp"
#include "command/solve_arguments.hpp"
#include "command/trace/trace_arguments.hpp"

namespace ferry::command {
namespace {

constexpr int failure_status = 1;
constexpr int usage_status = 2;

CLI::App* add_info(CLI::App& app, info_options& options) {
  CLI::App& command = *app.add_subcommand("info", "List devices, back ends, topology and settings");
  command.add_flag("--json", options.json, "Report as one JSON object");
  return &command;
}

/// Only for its help and its mistakes: CLI11 would take some of a program's arguments apart.
void add_run(CLI::App& app) {
  CLI::App& command =
      *app.add_subcommand("run", "Run a program with its large BLAS calls on the devices, or its OpenMP on Ferry");
  command.add_flag("--openmp")->description("Take over GCC's OpenMP runtime instead of the BLAS");
  command.add_flag("--blas")->description("With --openmp, take over the BLAS too");
  command.add_option("program", "The program and its arguments, after --")->required();
  command.callback([] { throw CLI::ValidationError("run takes only --openmp and --blas, and then -- and a program"); });
  command.footer(
      "FERRY_BLAS_THRESHOLD and FERRY_BLAS_TILE override the cost model, and FERRY_STATS=1 shows what the devices "
      "did.");
}

/// It has no words unless the command is `ferry run`, and makes sense.
run_arguments program_to_run(std::span<const char* const> words) {
  if (words.size() < 3 || std::string_view{words[1]} != "run") return {};
  run_arguments found;
  auto next = words.begin() + 2;
  for (; next != words.end() && **next == '-'; ++next) {
    const std::string_view flag = *next;
    if (flag == "--") {
      ++next;
      break;
    }
    if (flag != "--openmp" && flag != "--blas") return {};
    (flag == "--blas" ? found.blas : found.openmp) = true;
  }
  found.words.assign(next, words.end());
  return found;
}

void prepare_process() {
  // A closed pipe or a limit on file size becomes a write error, which is reported and cleaned up after.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // A closed standard stream must go on failing, and not lend its number to the next file that is opened.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

int run(int argc, const char* const* argv, launch& processes) {
  // That program gets the signals and streams that this one was given.
  if (const auto given = program_to_run({argv, argv + argc}); !given.words.empty()) return run_program(given);
  prepare_process();

  CLI::App app("Ferry runs tasks on CPU cores and GPUs.", "ferry");
  app.set_version_flag("--version", fmt::format("ferry {}", version()));
  app.require_subcommand(0, 1);
  solve_options for_solve;
  trace_options for_trace;
  info_options for_info;
  add_solve(app, for_solve)->callback([&] { solve(for_solve, processes.ranks()); });
  add_trace(app, for_trace)->callback([&] { show_trace(for_trace); });
  add_info(app, for_info)->callback([&] { info(for_info, processes); });
  add_run(app);
  app.footer(
      "FERRY_DEVICES chooses the devices, as in FERRY_DEVICES=cuda:0.\n"
      "FERRY_HELP=1 ferry info explains every setting.");

  try {
    app.parse(argc, argv);
    if (!app.get_subcommands().empty()) return 0;
    print_aside(app.help());
    return usage_status;
  } catch (const CLI::CallForVersion& request) {
    print(fmt::format("{}\n", request.what()));
  } catch (const CLI::CallForHelp&) {
    print(app.help());
  } catch (const CLI::ParseError& mistake) {
    const std::string command = app.get_subcommands().empty() ? "" : app.get_subcommands().front()->get_name() + " ";
    print_aside(fmt::format("ferry: {}; see \"ferry {}--help\"\n", mistake.what(), command));
    return usage_status;
  }
  return 0;
}

}  // namespace
}  // namespace ferry::command

int main(int argc, char** argv) {
  using namespace ferry::command;
  launch processes;
  try {
    return run(argc, argv, processes);
  } catch (const std::bad_alloc&) {
    print_aside("ferry: out of memory; free some, or solve a smaller problem\n");
  } catch (const std::exception& failure) {
    print_aside(fmt::format("ferry: {}\n", failure.what()));
  }
  return failure_status;
}
