#include <ferry/cluster/mpi_ranks.hpp>

#include <cstdio>
#include <mutex>
#include <thread>
#include <vector>

#include <ferry/mpi/environment.hpp>

#include "cluster/links/mpi_link.hpp"
#include "cluster/transport/hub.hpp"
#include "mpi/base/comm_facts.hpp"
#include "mpi/base/runtime.hpp"

namespace ferry::detail {
namespace {

struct mpi_hubs {
  std::mutex mutex;
  std::vector<std::weak_ptr<hub>> made;
  bool awaits_end = false;
};

mpi_hubs& hubs() {
  static auto* const only = new mpi_hubs;
  return *only;
}

void end_hubs() noexcept {
  try {
    const std::scoped_lock lock{hubs().mutex};
    hubs().awaits_end = false;
    for (const std::weak_ptr<hub>& each : std::exchange(hubs().made, {}))
      if (const std::shared_ptr<hub> alive = each.lock()) alive->leave("MPI has been finalized");
    while (!sweep_ended_links()) std::this_thread::sleep_for(std::chrono::microseconds(100));
  } catch (...) {
    std::fprintf(stderr, "ferry: while MPI ended, %s\n", describe(std::current_exception()).c_str());
  }
}

void end_with_mpi(const std::shared_ptr<hub>& made) {
  const std::scoped_lock lock{hubs().mutex};
  std::erase_if(hubs().made, [](const std::weak_ptr<hub>& each) { return each.expired(); });
  hubs().made.push_back(made);
  if (!std::exchange(hubs().awaits_end, true)) mpi::detail::at_end_of_mpi(end_hubs);
}

void check_for_ranks(mpi::comm_view comm) {
  if (!mpi::detail::is_running())
    fail(
        "cluster::ranks needs MPI to be running: make a ferry::mpi::environment first, or call MPI_Init_thread with "
        "MPI_THREAD_MULTIPLE");
  if (mpi::provided_threading() != mpi::threading::multiple)
    fail(
        "cluster::ranks needs MPI_THREAD_MULTIPLE, which MPI has not granted: start it with a default "
        "ferry::mpi::environment, or with MPI_Init_thread and MPI_THREAD_MULTIPLE instead of MPI_Init. If you do "
        "already, use an MPI library that was built with thread support");
  if (!comm) fail("cluster::ranks cannot use the null communicator");
  if (mpi::detail::facts_about(comm.native()).is_inter)
    fail("cluster::ranks cannot use an inter-communicator; call MPI_Intercomm_merge first");
}

}  // namespace
}  // namespace ferry::detail

ferry::rank_set ferry::cluster::ranks(mpi::comm_view comm) {
  detail::check_for_ranks(comm);
  detail::sweep_ended_links();
  const auto made =
      std::make_shared<detail::hub>(comm.rank(), comm.size(), detail::make_mpi_link(comm.native()),
                                    std::make_shared<detail::doorbell>(), std::make_shared<detail::meeting_place>());
  detail::end_with_mpi(made);
  return rank_set{made};
}
