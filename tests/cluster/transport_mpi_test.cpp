
#include <ferry/cluster/channel.hpp>
#include <ferry/mpi/environment.hpp>

#include "support/errors.hpp"
#include "transport_support.hpp"

namespace ferry::test {

void on_ranks(const std::function<void(rank_set)>& program) { program(cluster::ranks(MPI_COMM_WORLD)); }
bool ranks_are_threads() { return false; }

namespace {

TEST(mpi_ranks, a_part_of_the_world_works_beside_the_programs_own_messages) {
  const int own = mpi::world().rank();
  const mpi::communicator part = mpi::world().split(own / 2, -own);
  const rank_set ranks = cluster::ranks(part);
  ASSERT_EQ(ranks.rank(), part.rank());
  ASSERT_EQ(ranks.size(), part.size());

  int plain = -1, in = -1, out = 100 + ranks.rank();
  MPI_Request anything = MPI_REQUEST_NULL;
  MPI_Irecv(&plain, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, part.native(), &anything);
  endpoint here{ranks};
  std::future<void> sent = here.send(next_rank(ranks), 0, run_of(&out, sizeof(out)));
  here.receive(previous_rank(ranks), 0, run_of(&in, sizeof(in))).get();
  sent.get();
  const int mark = 42;
  MPI_Send(&mark, 1, MPI_INT, next_rank(ranks), 0, part.native());
  MPI_Wait(&anything, MPI_STATUS_IGNORE);
  EXPECT_EQ(in, 100 + previous_rank(ranks));
  EXPECT_EQ(plain, mark);
}

TEST(mpi_ranks, inherit_nothing_that_the_program_has_put_on_its_communicator) {
  const auto copied = [](MPI_Comm /*comm*/, int /*key*/, void* copies, void* /*value*/, void* /*copy*/, int* is_kept) {
    ++*static_cast<int*>(copies);
    *is_kept = 0;
    return MPI_SUCCESS;
  };
  int copies = 0;
  int key = MPI_KEYVAL_INVALID;
  const mpi::communicator own = mpi::world().dup();
  MPI_Comm_create_keyval(copied, MPI_COMM_NULL_DELETE_FN, &key, &copies);
  MPI_Comm_set_attr(own.native(), key, nullptr);
  MPI_Comm_free_keyval(&key);
  EXPECT_EQ(cluster::ranks(own).rank(), own.rank());
  EXPECT_EQ(copies, 0);
}

TEST(mpi_ranks, a_channel_takes_the_neighbours_that_mpi_names_at_an_edge) {
  const mpi::communicator line = mpi::world().cartesian({0});
  const auto [source, destination] = line.shift(0);
  cluster::channel onwards{cluster::ranks(line), {.to = destination, .from = source}};
  queue on{host()};
  const int own = line.rank();
  int received = -1;
  onwards.send(on, view<const int>(&own, {1}));
  onwards.receive(on, view<int>(&received, {1}));
  on.wait();
  EXPECT_EQ(received, own - 1);
}

TEST(mpi_ranks, the_null_communicator_is_refused) {
  EXPECT_THAT([] { cluster::ranks(MPI_COMM_NULL); }, fails_with("null communicator"));
}

}  // namespace
}  // namespace ferry::test
