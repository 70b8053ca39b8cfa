#include "mpi/base/runtime.hpp"

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <vector>

namespace ferry::mpi::detail {
namespace {

struct last_steps {
  std::mutex mutex;
  std::vector<std::function<void()>> steps;
  bool watches_world = false;
};

last_steps& ending() {
  static auto* const only = new last_steps;
  return *only;
}

std::atomic<int> open_sessions = 0;

void take_last_steps() noexcept {
  for (;;) {
    std::unique_lock lock{ending().mutex};
    if (ending().steps.empty()) return;
    const std::function<void()> step = std::move(ending().steps.back());
    ending().steps.pop_back();
    lock.unlock();
    step();
  }
}

/// MPI_Finalize deletes the attributes of MPI_COMM_SELF before it does anything else.
void watch_for_finalize() {
  const auto deleted = [](MPI_Comm /*self*/, int /*key*/, void* /*value*/, void* /*extra*/) {
    if (open_sessions == 0) take_last_steps();
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, deleted, &key, nullptr), "watching for MPI_Finalize");
  check(MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr), "watching for MPI_Finalize");
  MPI_Comm_free_keyval(&key);
}

}  // namespace

bool world_has_started() noexcept {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

bool is_running() noexcept { return open_sessions > 0 || world_has_started(); }

void require_running() {
  if (!is_running()) fail("MPI is not running: make a ferry::mpi::environment first, and use MPI only while it lives");
}

void at_end_of_mpi(std::function<void()> step) {
  const std::scoped_lock lock{ending().mutex};
  if (!ending().watches_world && world_has_started()) {
    watch_for_finalize();
    ending().watches_world = true;
  }
  ending().steps.push_back(std::move(step));
}

void note_session_start() { ++open_sessions; }

void note_session_end() noexcept {
  if (--open_sessions != 0) return;
  if (!world_has_started()) return take_last_steps();
  try {
    at_end_of_mpi([] {});  // the world may have started since the other steps were added
  } catch (...) {          // NOLINT(bugprone-empty-catch): MPI_Finalize then frees what is left
  }
}

void abort_ranks(MPI_Comm comm) noexcept {
  std::fflush(nullptr);
  std::this_thread::sleep_for(std::chrono::milliseconds(500));  // MPICH's drops the output that it has not read yet
  // MPI promises only an attempt, on the ranks of that communicator. It may also have been freed since.
  MPI_Abort(world_has_started() ? MPI_COMM_WORLD : comm, 1);
  std::_Exit(1);
}

void throw_mpi_error(int code, std::string_view doing) {
  char text[MPI_MAX_ERROR_STRING] = "";
  int length = 0;
  int error_class = MPI_ERR_UNKNOWN;
  MPI_Error_string(code, text, &length);
  MPI_Error_class(code, &error_class);
  throw mpi::error{fmt::format("{} failed: {}", doing, text), error_class};
}

}  // namespace ferry::mpi::detail
