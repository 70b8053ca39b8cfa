// Whether MPI is running, what must end before it does, and its errors.
#pragma once

#include <mpi.h>

#include <functional>
#include <string_view>

#include <ferry/mpi/error.hpp>

#include "core/fail.hpp"

namespace ferry::mpi::detail {

using ferry::detail::fail;

/// Through MPI_Init or a session.
bool is_running() noexcept;
void require_running();
bool world_has_started() noexcept;

/// Calls these, the latest first, at the start of MPI_Finalize or of the last session's end.
void at_end_of_mpi(std::function<void()> step);
void note_session_start();
void note_session_end() noexcept;

/// Ends the job, after a moment for the launcher to pass on what this rank has printed. `comm` is for sessions.
[[noreturn]] void abort_ranks(MPI_Comm comm) noexcept;

[[noreturn]] void throw_mpi_error(int code, std::string_view doing);

inline void check(int code, std::string_view doing) {
  if (code != MPI_SUCCESS) throw_mpi_error(code, doing);
}

}  // namespace ferry::mpi::detail
