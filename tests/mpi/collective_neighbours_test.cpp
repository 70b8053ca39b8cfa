// Exchanges between ranks that are each other's neighbours more than once.
#include "mpi/collective_fixture.hpp"

namespace ferry::test {
namespace {

class repeated_neighbours : public collective_table {
 protected:
  /// Where a block comes from: the rank, and the position among that rank's blocks.
  struct origin {
    int rank, position;
  };

  /// Each rank sends as many blocks as it receives. Where their sizes may differ, they tell their positions.
  void exchange_in_every_way(mpi::comm_view comm, const std::vector<origin>& origins) {
    const auto blocks = static_cast<int>(origins.size());
    const auto from = [&](int i) { return origins[static_cast<std::size_t>(i)]; };
    const numbers even_out = joined(blocks, [&](int i) { return sent_between(rank_, i, 3); });
    const numbers even_in = joined(blocks, [&](int i) { return sent_between(from(i).rank, from(i).position, 3); });
    const numbers counts_out = joined(blocks, [](int i) { return numbers{i + 1}; });
    const numbers counts_in = joined(blocks, [&](int i) { return numbers{from(i).position + 1}; });
    const numbers uneven_out = joined(blocks, [&](int i) { return sent_between(rank_, i, i + 1); });
    const numbers uneven_in =
        joined(blocks, [&](int i) { return sent_between(from(i).rank, from(i).position, from(i).position + 1); });
    in_every_way([&] {
      const block even = room_for(even_in.size());
      const block given = room_for(uneven_in.size());
      numbers derived;
      const auto uneven = holding(uneven_out) | views::with_counts(counts_out);
      call(mpi::neighbor_alltoall, mpi::ineighbor_alltoall, holding(even_out), even, comm);
      call(mpi::neighbor_alltoallv, mpi::ineighbor_alltoallv, uneven, given | views::with_counts(counts_in), comm);
      call(mpi::neighbor_alltoallv, mpi::ineighbor_alltoallv, uneven, derived | views::resize, comm);
      EXPECT_EQ(values_of(even), even_in);
      EXPECT_EQ(values_of(given), uneven_in);
      EXPECT_EQ(derived, uneven_in);
    });
  }
};
FERRY_TEST_ON(repeated_neighbours, backend::host, backend::emulated);

TEST_P(repeated_neighbours, on_short_periodic_axes_receive_from_one_side_what_was_sent_to_the_other) {
  for (const numbers& extents : {numbers{0}, numbers{0, 0}, numbers{1, 0, 1}}) {
    const mpi::communicator grid = world_.cartesian(extents, std::vector<bool>(extents.size(), true));
    std::vector<origin> origins;
    for (int axis = 0; axis < std::ssize(extents); ++axis) {
      origins.push_back({grid.shift(axis).source, 2 * axis + 1});
      origins.push_back({grid.shift(axis).destination, 2 * axis});
    }
    exchange_in_every_way(grid, origins);
  }
}

TEST_P(repeated_neighbours, in_a_graph_pair_their_edges_in_order) {
  const int next = (rank_ + 1) % ranks_;
  const int previous = (rank_ + ranks_ - 1) % ranks_;
  exchange_in_every_way(world_.graph({previous, rank_, previous, previous}, {next, rank_, next, next}),
                        {{previous, 0}, {rank_, 1}, {previous, 2}, {previous, 3}});
}

}  // namespace
}  // namespace ferry::test
