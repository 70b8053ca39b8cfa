#include <ferry/mpi/environment.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>

#include "mpi/base/runtime.hpp"

namespace ferry::mpi {
namespace {

constexpr std::array<int, 4> thread_levels{MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED,
                                           MPI_THREAD_MULTIPLE};

/// What the latest session was granted.
std::atomic<threading> session_threading = threading::single;

void abort_job() {
  if (detail::world_has_started()) detail::abort_ranks(MPI_COMM_WORLD);
}

}  // namespace

threading provided_threading() {
  detail::require_running();
  if (!detail::world_has_started()) return session_threading;
  int level = MPI_THREAD_SINGLE;
  detail::check(MPI_Query_thread(&level), "asking for MPI's thread level");
  return static_cast<threading>(std::ranges::find(thread_levels, level) - thread_levels.begin());
}

environment::environment(int* argc, char*** argv, threading wanted) {
  int has_ended = 0;
  MPI_Finalized(&has_ended);
  if (has_ended != 0) detail::fail("MPI cannot be started again once it has ended");
  if (int granted = 0; !detail::world_has_started()) {
    detail::check(MPI_Init_thread(argc, argv, thread_levels[static_cast<std::size_t>(wanted)], &granted),
                  "starting MPI");
    started_it_ = true;
  }
  for (MPI_Comm each : {MPI_COMM_WORLD, MPI_COMM_SELF})
    detail::check(MPI_Comm_set_errhandler(each, MPI_ERRORS_RETURN), "starting MPI");
}

environment::~environment() {
  if (!started_it_ || !detail::world_has_started()) return;
  if (std::uncaught_exceptions() == exceptions_) {
    MPI_Finalize();
  } else if (std::atexit(abort_job) != 0) {
    abort_job();
  }
}

#if defined(FERRY_MPI_HAS_SESSIONS)

session::session(threading wanted) {
  constexpr std::array names{"MPI_THREAD_SINGLE", "MPI_THREAD_FUNNELED", "MPI_THREAD_SERIALIZED",
                             "MPI_THREAD_MULTIPLE"};
  // MPI 4.0 gives the key two names.
  constexpr std::array keys{"thread_level", "mpi_thread_support_level"};
  MPI_Info hints = MPI_INFO_NULL;
  detail::check(MPI_Info_create(&hints), "starting a session");
  for (const char* key : keys) MPI_Info_set(hints, key, names[static_cast<std::size_t>(wanted)]);
  const int code = MPI_Session_init(hints, MPI_ERRORS_RETURN, &handle_);
  MPI_Info_free(&hints);
  detail::check(code, "starting a session");
  detail::note_session_start();

  if (MPI_Session_get_info(handle_, &hints) != MPI_SUCCESS) return;
  const info granted{hints};
  for (const char* key : keys)
    if (const auto* name = std::ranges::find(names, granted.get(key).value_or("")); name != names.end())
      session_threading = static_cast<threading>(name - names.begin());
}

session::~session() {
  detail::note_session_end();
  MPI_Session_finalize(&handle_);
}

std::vector<std::string> session::process_sets() const {
  int count = 0;
  detail::check(MPI_Session_get_num_psets(handle_, MPI_INFO_NULL, &count), "listing process sets");
  std::vector<std::string> all;
  for (int i = 0; i < count; ++i) {
    char name[MPI_MAX_PSET_NAME_LEN + 1] = "";
    int room = sizeof(name);
    detail::check(MPI_Session_get_nth_pset(handle_, MPI_INFO_NULL, i, &room, name), "listing process sets");
    all.emplace_back(name);
  }
  return all;
}

group session::group(const std::string& process_set) const {
  MPI_Group found = MPI_GROUP_NULL;
  detail::check(MPI_Group_from_session_pset(handle_, process_set.c_str(), &found),
                fmt::format("finding the process set \"{}\"", process_set));
  return mpi::group{found};
}

communicator session::create(group_view members, const std::string& name) const {
  MPI_Comm made = MPI_COMM_NULL;
  detail::check(MPI_Comm_create_from_group(members.native(), name.c_str(), MPI_INFO_NULL, MPI_ERRORS_RETURN, &made),
                fmt::format("making the communicator \"{}\"", name));
  communicator owned{made};
  if (owned) detail::check(MPI_Comm_set_errhandler(made, MPI_ERRORS_RETURN), "making a communicator");
  return owned;
}

#endif

}  // namespace ferry::mpi
