// What only a whole program can show: how MPI starts and ends. The argument names the program.
#include <dlfcn.h>

#include <algorithm>
#include <complex>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include <ferry/mpi.hpp>

namespace {

namespace mpi = ferry::mpi;
namespace views = ferry::views;

void require(bool holds, const char* what) {
  if (!holds) throw std::runtime_error{std::string{"it is not so that "} + what};
}

/// With a derived type and a resizing receive, which both leave something to end with MPI.
void swap_with_the_other_rank(mpi::comm_view comm) {
  using pairs = std::vector<std::pair<char, int>>;
  const int other = 1 - comm.rank();
  auto pending = mpi::irecv(views::into<pairs>(), other, comm);
  mpi::ssend(pairs(3, {'a', comm.rank()}), other, comm);
  require(*pending.wait() == pairs(3, {'a', other}), "the message arrives");
}

void exception_escapes() {
  const mpi::environment environment;
  if (mpi::world().rank() == 1) throw std::runtime_error{"rank 1 gives up"};
  mpi::recv(0, 1, mpi::world());
}

void exception_passes_a_send() {
  const mpi::environment environment;
  mpi::communicator brief = mpi::world().dup();
  if (mpi::world().rank() == 0) mpi::recv(0, 1, 1, mpi::world());
  const auto unanswered = mpi::issend(0, 0, 0, brief);
  brief = {};
  throw std::runtime_error{"rank 1 gives up"};
}

void handles_outlive_mpi() {
  mpi::communicator comm;
  mpi::group members;
  mpi::any_request unanswered;
  {
    const mpi::environment environment;
    comm = mpi::world().dup();
    members = comm.group();
    swap_with_the_other_rank(comm);
    unanswered = mpi::irecv(views::into<std::string>(), mpi::any_source, 9, comm);
  }
  std::string refusal;
  try {
    mpi::send(0, 0, mpi::world());
  } catch (const ferry::error& failure) {
    refusal = failure.what();
  }
  require(refusal.starts_with("MPI is not running"), "a send is refused once MPI has ended");
}

void host_data_starts_no_cuda_context() {
  const mpi::environment environment;
  swap_with_the_other_rank(mpi::world());
  int values[2] = {};
  mpi::sendrecv(std::span{values, 1}, 0, std::span{values + 1, 1}, 0, mpi::self());
  int is_active = 0;
  if (void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD)) {
    unsigned flags = 0;
    reinterpret_cast<int (*)(int, unsigned*, int*)>(dlsym(driver, "cuDevicePrimaryCtxGetState"))(0, &flags, &is_active);
  }
  require(is_active == 0, "the GPU has no context");
}

void more_than_two_gibibytes() {
  const mpi::environment environment;
  constexpr std::size_t bytes = (std::size_t{1} << 31U) + 5;
  // Pages that are only read take no memory.
  const std::unique_ptr<char, void (*)(void*)> memory{static_cast<char*>(std::calloc(bytes, 1)), std::free};  // NOLINT
  require(memory != nullptr, "there is room");
  const std::span all{memory.get(), bytes};
  if (mpi::world().rank() == 0) {
    all.front() = 'a';
    all[bytes - 7] = 'm';
    all.back() = 'z';
    return mpi::send(all, 1, mpi::world());
  }
  require(mpi::recv(all, 0, mpi::world()).count<char>() == std::ssize(all), "the count is right");
  require(all.front() == 'a' && all[bytes - 7] == 'm' && all.back() == 'z', "both ends arrive");
}

/// This file is built with the compiler's extensions, which make __float128 a floating-point type.
void numbers_that_mpi_has_no_type_for() {
#if defined(__SIZEOF_FLOAT128__)
  using wide = __float128;
#else
  using wide = long double;
#endif
  const mpi::environment environment;
  const mpi::comm_view world = mpi::world();
  const int other = 1 - world.rank();
  const auto third = [](int rank) { return wide{1} / 3 + rank; };
  const auto arrives = [&](const auto& of) {
    return *mpi::sendrecv(of(world.rank()), other, of(9), other, world) == of(other);
  };
  require(arrives([&](int rank) { return std::complex<wide>{third(rank), -third(rank)}; }), "a complex one arrives");
  require(arrives([&](int rank) { return std::pair{third(rank), rank}; }), "a pair arrives");
  require(*mpi::allreduce(third(world.rank()), wide{}, std::plus{}, world) == third(0) + third(1), "they add up");
}

#if defined(FERRY_MPI_HAS_SESSIONS)
void session_without_a_world() {
  const mpi::session session;
  require(std::ranges::count(session.process_sets(), "mpi://WORLD") == 1, "the world is a process set");
  swap_with_the_other_rank(session.create(session.group(), "test"));
}
#else
void session_without_a_world() { throw std::runtime_error{"this MPI has no sessions"}; }
#endif

}  // namespace

int main(int argc, char** argv) try {
  const std::map<std::string, void (*)()> programs{
      {"exception_escapes", exception_escapes},
      {"exception_passes_a_send", exception_passes_a_send},
      {"handles_outlive_mpi", handles_outlive_mpi},
      {"host_data_starts_no_cuda_context", host_data_starts_no_cuda_context},
      {"more_than_two_gibibytes", more_than_two_gibibytes},
      {"numbers_that_mpi_has_no_type_for", numbers_that_mpi_has_no_type_for},
      {"session_without_a_world", session_without_a_world}};
  programs.at(argc == 2 ? argv[1] : "")();
} catch (const std::exception& failure) {
  std::fprintf(stderr, "caught: %s\n", failure.what());
  return 1;
}
