#include <ferry/mpi/send_space.hpp>

#include <algorithm>
#include <atomic>
#include <climits>
#include <thread>

#include "mpi/base/runtime.hpp"
#include "mpi/progress/waiting_room.hpp"

namespace ferry::mpi {
namespace {

std::atomic<bool> has_send_space = false;

}  // namespace

send_space::send_space(std::size_t bytes, std::size_t messages) {
  detail::require_running();
  if (bytes > INT_MAX || messages > INT_MAX || bytes + messages * MPI_BSEND_OVERHEAD > INT_MAX)
    detail::fail("a send_space cannot have {} bytes in {} messages: MPI takes at most 2 GiB", bytes, messages);
  memory_.resize(bytes + messages * MPI_BSEND_OVERHEAD);
  if (has_send_space.exchange(true)) detail::fail("there is a send_space already, and MPI takes one at a time");
  const int code = MPI_Buffer_attach(memory_.data(), static_cast<int>(memory_.size()));
  has_send_space = code == MPI_SUCCESS;
  detail::check(code, "making a send_space");
}

send_space::~send_space() {
  for (bool any = !detail::waiting_room::is_empty(); any; std::this_thread::yield())
    detail::waiting_room::inspect(
        [&](std::span<detail::job* const> jobs) { any = std::ranges::any_of(jobs, &detail::job::needs_send_space); });
  void* memory = nullptr;
  int bytes = 0;
  if (detail::is_running()) MPI_Buffer_detach(static_cast<void*>(&memory), &bytes);
  has_send_space = false;
}

}  // namespace ferry::mpi
