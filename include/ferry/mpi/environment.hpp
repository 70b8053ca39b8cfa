// Starting and ending MPI. A program that calls MPI_Init itself needs none of this.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <exception>
#include <memory>
#include <string>
#include <vector>

#include <ferry/mpi/comm.hpp>

namespace ferry::mpi {

enum class threading : std::uint8_t { single, funneled, serialized, multiple };

/// What the MPI library has granted, which may be less than was asked for.
threading provided_threading();

/// Starts MPI unless it is running, and makes errors on world() and self() exceptions.
class [[nodiscard]] environment {
 public:
  explicit environment(threading wanted = threading::multiple) : environment(nullptr, nullptr, wanted) {}
  environment(int& argc, char**& argv, threading wanted = threading::multiple) : environment(&argc, &argv, wanted) {}
  environment(const environment&) = delete;
  environment& operator=(const environment&) = delete;
  /// Ends MPI if it started it. If an exception is unwinding the stack, the other ranks may be waiting for this one, so
  /// it leaves MPI running and aborts the job when the process exits.
  ~environment();

 private:
  environment(int* argc, char*** argv, threading wanted);

  bool started_it_ = false;
  int exceptions_ = std::uncaught_exceptions();
};

#if MPI_VERSION >= 4
#define FERRY_MPI_HAS_SESSIONS

/// Uses MPI without MPI_Init. Its communicators must end before it does.
class [[nodiscard]] session {
 public:
  explicit session(threading wanted = threading::multiple);
  session(const session&) = delete;
  session& operator=(const session&) = delete;
  ~session();

  [[nodiscard]] MPI_Session native() const { return handle_; }
  [[nodiscard]] std::vector<std::string> process_sets() const;
  [[nodiscard]] mpi::group group(const std::string& process_set = "mpi://WORLD") const;
  /// All members call it, with a name that tells it from others that they make at the same time.
  [[nodiscard]] communicator create(group_view members, const std::string& name) const;

 private:
  MPI_Session handle_ = MPI_SESSION_NULL;
};
#endif

}  // namespace ferry::mpi
