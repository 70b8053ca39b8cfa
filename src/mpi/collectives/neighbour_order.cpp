#include "mpi/collectives/neighbour_order.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>
#include <optional>
#include <utility>

#include <ferry/mpi/comm.hpp>

#include "mpi/base/runtime.hpp"

namespace ferry::mpi::detail {
namespace {

/// How the edges from one rank to another meet their ends there. Each is its own inverse.
enum class pairing : std::uint8_t { in_order, crosswise, reversed };
using pairing_of_each_form = std::array<pairing, 3>;

std::size_t partner_of(std::size_t edge, std::size_t edges, pairing how) {
  if (how == pairing::in_order) return edge;
  return how == pairing::crosswise ? edge ^ 1U : edges - 1 - edge;
}

void check_pairing(int code) { check(code, "finding how MPI pairs the blocks of neighbours"); }

std::vector<int> destinations_of(MPI_Comm comm, const comm_facts& facts) {
  // With a spare one, so that no array is without an address.
  const auto room_for = [](int count) { return std::vector<int>(static_cast<std::size_t>(count) + 1, MPI_PROC_NULL); };
  std::vector<int> all = room_for(facts.destinations);
  if (facts.topology == MPI_CART) {
    for (std::size_t side = 0; side + 1 < all.size(); side += 2)
      check_pairing(MPI_Cart_shift(comm, static_cast<int>(side / 2), 1, &all[side], &all[side + 1]));
  } else if (facts.topology == MPI_GRAPH) {
    check_pairing(MPI_Graph_neighbors(comm, facts.rank, facts.destinations, all.data()));
  } else {
    check_pairing(MPI_Dist_graph_neighbors(comm, facts.sources, room_for(facts.sources).data(),
                                           room_for(facts.sources).data(), facts.destinations, all.data(),
                                           room_for(facts.destinations).data()));
  }
  return all;
}

/// This rank alone, with four edges to itself.
communicator own_neighbourhood(MPI_Comm comm, const comm_facts& facts) {
  const group own = comm_view{comm}.group().including({facts.rank});
  MPI_Comm made = MPI_COMM_NULL;
  check_pairing(MPI_Comm_create_group(comm, own.native(), 0, &made));
  const communicator alone{made};
  constexpr int zeros[4] = {};
  constexpr int ones[4] = {1, 1, 1, 1};
  check_pairing(facts.topology == MPI_CART ? MPI_Cart_create(alone.native(), 2, ones, ones, 0, &made)
                                           : MPI_Dist_graph_create_adjacent(alone.native(), 4, zeros, ones, 4, zeros,
                                                                            ones, MPI_INFO_NULL, 0, &made));
  return communicator{made};
}

pairing_of_each_form try_each_form(const communicator& alone, bool blocks) {
  constexpr int edges[4] = {0, 1, 2, 3};
  constexpr int ones[4] = {1, 1, 1, 1};
  constexpr MPI_Aint offsets[4] = {0, sizeof(int), 2 * sizeof(int), 3 * sizeof(int)};
  const MPI_Datatype types[4] = {MPI_INT, MPI_INT, MPI_INT, MPI_INT};  // NOLINT(misc-misplaced-const)
  int arrived[4] = {};
  const auto seen_in = [&](auto blocking, auto starting, auto... arguments) {
    MPI_Request request = MPI_REQUEST_NULL;
    check_pairing(blocks ? blocking(arguments..., alone.native()) : starting(arguments..., alone.native(), &request));
    check_pairing(MPI_Wait(&request, MPI_STATUS_IGNORE));  // NOLINT(*MPI-Checker)
    for (const pairing each : {pairing::in_order, pairing::crosswise, pairing::reversed})
      if (std::cmp_equal(partner_of(0, 4, each), arrived[0])) return each;
    fail("this MPI library mixes up the blocks of a neighbour that a rank has more than once; use sendrecv");
  };
  return {seen_in(MPI_Neighbor_alltoall, MPI_Ineighbor_alltoall, edges, 1, MPI_INT, arrived, 1, MPI_INT),
          seen_in(MPI_Neighbor_alltoallv, MPI_Ineighbor_alltoallv, edges, ones, edges, MPI_INT, arrived, ones, edges,
                  MPI_INT),
          seen_in(MPI_Neighbor_alltoallw, MPI_Ineighbor_alltoallw, edges, ones, offsets, types, arrived, ones, offsets,
                  types)};
}

pairing_of_each_form pairings_of_library(MPI_Comm comm, const comm_facts& facts, bool blocks) {
  static std::mutex mutex;
  static std::optional<pairing_of_each_form> seen[2][2];
  const std::scoped_lock lock{mutex};
  std::optional<pairing_of_each_form>& known = seen[facts.topology == MPI_CART ? 1 : 0][blocks ? 1 : 0];
  if (!known) known = try_each_form(own_neighbourhood(comm, facts), blocks);
  return *known;
}

}  // namespace

neighbour_order::neighbour_order(MPI_Comm comm, const comm_facts& facts, bool blocks) {
  std::map<int, std::vector<std::size_t>> edges_to;
  for (std::size_t edge = 0; const int each : destinations_of(comm, facts)) edges_to[each].push_back(edge++);
  std::erase_if(edges_to, [](const auto& each) { return each.first == MPI_PROC_NULL || each.second.size() == 1; });
  if (edges_to.empty()) return;

  const pairing wanted = facts.topology == MPI_CART ? pairing::crosswise : pairing::in_order;
  const pairing_of_each_form given = pairings_of_library(comm, facts, blocks);
  for (std::size_t call = 0; call < orders_.size(); ++call) {
    std::vector<std::size_t> order(static_cast<std::size_t>(facts.destinations));
    std::iota(order.begin(), order.end(), 0);
    for (const auto& [rank, edges] : edges_to)
      for (std::size_t i = 0; i < edges.size(); ++i)
        order[edges[i]] = edges.at(partner_of(partner_of(i, edges.size(), given.at(call)), edges.size(), wanted));
    if (!std::ranges::is_sorted(order)) orders_.at(call) = std::move(order);
  }
}

block_list neighbour_order::arrange(const block_list& outgoing, form call) const {
  block_list arranged = outgoing;
  for (std::size_t position = 0; const std::size_t block : orders_.at(static_cast<std::size_t>(call))) {
    arranged.counts[position] = outgoing.counts[block];
    arranged.displacements[position++] = outgoing.displacements[block];
  }
  return arranged;
}

}  // namespace ferry::mpi::detail
