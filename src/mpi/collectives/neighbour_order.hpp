#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "mpi/base/comm_facts.hpp"
#include "mpi/memory/wire.hpp"

namespace ferry::mpi::detail {

/// A rank may be another's neighbour several times, as on a periodic axis of one or two ranks. MPI says which block
/// goes where then: on a grid, what is sent to one side of an axis arrives from the other, and in a graph the edges
/// pair up in order. Open MPI 4.1 and MPICH 4.0 both break that in some calls. So the sender hands over its blocks in
/// the order that makes up for what the library is seen to do.
class neighbour_order {
 public:
  /// MPI's neighbor_alltoall, alltoallv and alltoallw.
  enum class form : std::uint8_t { even, by_counts, by_types };

  /// Changes nothing.
  neighbour_order() = default;
  /// Involves no other rank.
  neighbour_order(MPI_Comm comm, const comm_facts& facts, bool blocks);

  [[nodiscard]] bool changes(form call) const { return !orders_.at(static_cast<std::size_t>(call)).empty(); }
  [[nodiscard]] block_list arrange(const block_list& outgoing, form call) const;

 private:
  std::array<std::vector<std::size_t>, 3> orders_;  ///< the block to send at each position; empty if that is its own
};

}  // namespace ferry::mpi::detail
