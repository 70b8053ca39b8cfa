// 64 MiB of device memory between two ranks: staged beside staging by hand, or direct beside the C calls.
#include "cuda_support.hpp"
#include "mpi_support.hpp"

namespace ferry::bench {
namespace {

constexpr int count = 1 << 23;
constexpr std::size_t bytes = count * sizeof(double);

template <class WithFerry, class ByHand>
void compare(const std::string& name, const array<double>& received, const std::vector<double>& expected,
             WithFerry with_ferry, ByHand by_hand, const char* baseline_name) {
  const std::vector<std::function<double()>> both{timed_together(2, with_ferry), timed_together(2, by_hand)};
  std::vector<double> on_host(count);
  for (const auto& each : both) {
    deep_copy(received, -1.0);
    each();
    deep_copy(on_host, received);
    require(on_host == expected, name);
  }
  const std::vector<double> times = medians(15, both);
  if (mpi::world().rank() == 0)
    report({name, received.device().model(), "ms", times[0] * 1e3, times[1] * 1e3, baseline_name});
}

void measure_all(int rank) {
  const std::optional<device> gpu = find_gpu("mpi_gpu");
  if (!gpu) return;
  const int peer = 1 - rank;
  const array<double> mine("mine", *gpu, {count});
  const array<double> theirs("theirs", *gpu, {count});
  const array<double> pinned("pinned", *gpu, {count}, {.memory = memory_kind::pinned});
  const std::vector<double> sent = random_numbers_of(rank, count);
  std::vector<double> expected = random_numbers_of(peer, count);
  deep_copy(mine, sent);

  const auto download = [&] { check(cudaMemcpy(pinned.data(), mine.data(), bytes, cudaMemcpyDeviceToHost)); };
  const auto upload = [&](const array<double>& from) {
    check(cudaMemcpy(theirs.data(), from.data(), bytes, cudaMemcpyHostToDevice));
  };
  const auto send = [&](const double* from) { MPI_Send(from, count, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD); };
  const auto receive = [&](double* to) { MPI_Recv(to, count, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); };
  const auto sum = [](const void* from, double* to) {
    MPI_Allreduce(from, to, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  };

  const auto ping_pong_with_ferry = [&] {
    ping_pong(rank, [&] { mpi::send(mine, peer, 0, mpi::world()); }, [&] { mpi::recv(theirs, peer, 0, mpi::world()); });
  };
  if (mpi::route_of(mine) == mpi::route::direct) {
    const auto in_c = [&] { ping_pong(rank, [&] { send(mine.data()); }, [&] { receive(theirs.data()); }); };
    compare("ping-pong of 64 MiB on the GPU, direct", theirs, expected, ping_pong_with_ferry, in_c,
            "MPI_Send, MPI_Recv");
  } else {
    const auto by_hand = [&] {
      ping_pong(rank, [&] { download(), send(pinned.data()); }, [&] { receive(pinned.data()), upload(pinned); });
    };
    compare("ping-pong of 64 MiB on the GPU, staged", theirs, expected, ping_pong_with_ferry, by_hand,
            "staging by hand");
  }

  std::ranges::transform(sent, expected, expected.begin(), std::plus{});
  const auto sum_with_ferry = [&] { mpi::allreduce(mine, theirs, std::plus{}, mpi::world()); };
  if (mpi::route_of(mine, mpi::call_kind::reduction) == mpi::route::direct) {
    const auto in_c = [&] { sum(mine.data(), theirs.data()); };
    compare("allreduce of 64 MiB on the GPU, direct", theirs, expected, sum_with_ferry, in_c, "MPI_Allreduce");
  } else {
    // Ferry makes the call that the program wrote. A program that knows what every rank does can reduce in place.
    const array<double> total("total", *gpu, {count}, {.memory = memory_kind::pinned});
    const auto by_hand = [&] { download(), sum(pinned.data(), total.data()), upload(total); };
    const auto in_place = [&] { download(), sum(MPI_IN_PLACE, pinned.data()), upload(pinned); };
    compare("allreduce of 64 MiB on the GPU, staged", theirs, expected, sum_with_ferry, in_place, "by hand, in place");
    compare("allreduce of 64 MiB on the GPU, staged", theirs, expected, sum_with_ferry, by_hand, "staging by hand");
  }
}

}  // namespace
}  // namespace ferry::bench

int main(int argc, char** argv) {
  return ferry::bench::run_on_two_ranks(argc, argv, ferry::mpi::threading::multiple, ferry::bench::measure_all);
}
