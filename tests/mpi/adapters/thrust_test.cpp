#include <gmock/gmock.h>
#include <thrust/sequence.h>
#include <thrust/universal_vector.h>

#include <numeric>

#include <ferry/mpi/adapters/thrust.hpp>

#include "ring.hpp"
#include "support/backends.hpp"

#if defined(__CUDACC__)
#define THRUST_ADAPTER thrust_on_cuda
#else
#define THRUST_ADAPTER thrust_on_the_cpu
#endif

namespace ferry::test {
namespace {

constexpr bool on_cuda = THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_CUDA;

using numbers = thrust::device_vector<int>;

static_assert(mpi::receive_buffer<numbers&> && mpi::receive_buffer<thrust::host_vector<int>&>);
static_assert(mpi::send_buffer<const numbers&> && !mpi::receive_buffer<const numbers&>);

template <class Vector = numbers>
Vector sequence(int length, int first) {
  Vector made(static_cast<std::size_t>(length));
  thrust::sequence(made.begin(), made.end(), first);
  return made;
}

std::vector<int> expected_sequence(int length, int first) {
  std::vector<int> made(static_cast<std::size_t>(length));
  std::iota(made.begin(), made.end(), first);
  return made;
}

template <class Vector>
std::vector<int> fetch(const Vector& vector) {
  const thrust::host_vector<int> copy = vector;
  return {copy.data(), copy.data() + copy.size()};
}

class THRUST_ADAPTER : public testing::Test, protected ring {
 protected:
  void SetUp() override {
    if (on_cuda) require_gpu(backend::cuda);
  }
};

TEST_F(THRUST_ADAPTER, a_device_vector_is_a_buffer_as_it_is) {
  const numbers mine = sequence(300'000, rank);
  numbers theirs(300'000);
  mpi::sendrecv(mine, next, theirs, previous, comm);
  EXPECT_EQ(fetch(theirs), expected_sequence(300'000, previous));
  EXPECT_EQ(mpi::route_of(mine), mpi::route_of(on_cuda ? cuda_devices().front() : host()));
}

TEST_F(THRUST_ADAPTER, a_receive_grows_shrinks_and_empties_a_vector) {
  numbers theirs;
  for (const int length : {10, 100'000, 3, 0}) {
    const numbers mine = sequence(length * (rank + 1), rank);
    mpi::sendrecv(mine | views::thrust, next, theirs | views::thrust | views::resize, previous, comm);
    EXPECT_EQ(fetch(theirs), expected_sequence(length * (previous + 1), previous));
  }
}

TEST_F(THRUST_ADAPTER, requests_own_vectors_and_hand_them_back) {
  auto receiving = mpi::irecv(views::into<numbers>(), previous, comm);
  auto sending = mpi::isend(sequence(50'000, rank) | views::thrust, next, comm);
  EXPECT_EQ(fetch(*receiving.wait()), expected_sequence(50'000, previous));
  EXPECT_EQ(fetch(*sending.wait()), expected_sequence(50'000, rank));
}

TEST_F(THRUST_ADAPTER, host_and_universal_vectors_are_buffers_too) {
  thrust::universal_vector<int> theirs;
  mpi::sendrecv(sequence<thrust::host_vector<int>>(9, rank), next, theirs | views::thrust | views::resize, previous,
                comm);
  EXPECT_EQ(fetch(theirs), expected_sequence(9, previous));
}

TEST_F(THRUST_ADAPTER, collectives_take_vectors) {
  numbers all;
  mpi::allgatherv(sequence(rank + 1, rank * (rank + 1) / 2), all | views::resize, comm);
  EXPECT_EQ(fetch(all), expected_sequence(size * (size + 1) / 2, 0));

  numbers greatest = sequence(1000, rank);
  mpi::allreduce(mpi::in_place, greatest, maximum, comm);
  EXPECT_EQ(fetch(greatest), expected_sequence(1000, size - 1));
}

TEST_F(THRUST_ADAPTER, plain_mpi_receives_a_vector) {
  const auto sending = mpi::isend(sequence(4, rank), next, comm);
  std::vector<int> theirs(4);
  ASSERT_EQ(MPI_Recv(theirs.data(), 4, MPI_INT, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE), MPI_SUCCESS);
  EXPECT_EQ(theirs, expected_sequence(4, previous));
}

}  // namespace
}  // namespace ferry::test
