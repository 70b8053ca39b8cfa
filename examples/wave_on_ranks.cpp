// The wave equation in a periodic cube, by leapfrog steps on all ranks. A standing wave on two grids shows that the
// error is of second order, and a struct that each rank sends through MPI shows who computed how much.
// Usage: mpirun -n RANKS example_wave_on_ranks
#include <cmath>
#include <cstdio>
#include <numbers>
#include <utility>
#include <vector>

#include <ferry/cluster.hpp>
#include <ferry/ferry.hpp>
#include <ferry/mpi.hpp>

using ferry::global_view;
using ferry::index_t;
using field = ferry::data<double, 3>;

namespace {

constexpr double wave_number = 2 * std::numbers::pi;
constexpr double frequency = std::numbers::sqrt3 * wave_number;
constexpr double courant = 0.25;  ///< the time step over the cell's width

struct standing_wave {
  FERRY_KERNEL double operator()(index_t i, index_t j, index_t k) const {
    return std::cos(frequency * time) * along(i) * along(j) * along(k);
  }
  [[nodiscard]] FERRY_KERNEL double along(index_t i) const {
    return std::sin(wave_number * width * static_cast<double>(i) + 1);
  }
  double width, time;
};

struct start {
  FERRY_KERNEL void operator()(index_t i, index_t j, index_t k, global_view<double, 3> u) const {
    u(i, j, k) = exact(i, j, k);
  }
  standing_wave exact;
};

/// Turns `other` from the step before `u` into the one after it.
struct leap {
  FERRY_KERNEL void operator()(index_t i, index_t j, index_t k, global_view<const double, 3> u,
                               global_view<double, 3> other) const {
    const double around =
        u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) + u(i, j, k - 1) + u(i, j, k + 1);
    other(i, j, k) = 2 * u(i, j, k) - other(i, j, k) + courant * courant * (around - 6 * u(i, j, k));
  }
};

struct compare {
  FERRY_KERNEL void operator()(index_t i, index_t j, index_t k, global_view<const double, 3> u, double& worst) const {
    worst = ferry::maximum(worst, std::abs(u(i, j, k) - exact(i, j, k)));
  }
  standing_wave exact;
};

/// What one rank reports of one grid.
struct outcome {
  index_t own_cells;
  double error;
};

/// Runs n steps on n cells in each dimension, which is until the time 0.25.
outcome solve(index_t n) {
  const double width = 1 / static_cast<double>(n);
  ferry::flow flow{ferry::cluster::ranks(MPI_COMM_WORLD)};
  field before = flow.create<double, 3>("odd", {n, n, n});
  field now = flow.create<double, 3>("even", {n, n, n});
  flow.task("start", ferry::writes(before)).for_each(before.bounds(), start{{width, -courant * width}});
  flow.task("start", ferry::writes(now)).for_each(now.bounds(), start{{width, 0}});

  for (index_t step = 0; step < n; ++step) {
    flow.task("leap", ferry::reads(now, ferry::halo{1}.star().periodic()), ferry::updates(before))
        .for_each(now.bounds(), leap{});
    std::swap(now, before);
  }

  const ferry::data<double> worst = flow.create<double>("worst", {1});
  flow.task("compare", ferry::reads(now, ferry::halo{0}), ferry::reduces(worst, ferry::maximum, ferry::replacing))
      .for_each(now.bounds(), compare{{width, courant}});
  outcome own{.own_cells = 0, .error = flow.fetch(worst).get()(0)};
  for (const auto& block : now.own_blocks()) own.own_cells += block.size();
  flow.wait();
  return own;
}

}  // namespace

int main(int argc, char** argv) {
  const ferry::mpi::environment environment{argc, argv};
  const outcome coarse = solve(16), fine = solve(32);
  const double order = std::log2(coarse.error / fine.error);

  std::vector<outcome> of_ranks;
  ferry::mpi::allgather(fine, of_ranks | ferry::views::resize, ferry::mpi::world());
  index_t cells = 0;
  for (const outcome& each : of_ranks) cells += each.own_cells;
  if (ferry::mpi::world().rank() == 0)
    std::printf("%zu ranks computed %ld cells, with an error of order %.2f\n", of_ranks.size(), cells, order);
  return std::abs(order - 2) < 0.15 && cells == index_t{32} * 32 * 32 ? 0 : 1;
}
