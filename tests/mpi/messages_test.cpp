// Messages in host memory: their envelopes, their order, probes, and what is refused.
#include <climits>
#include <span>
#include <string>
#include <thread>

#include "ring.hpp"

// As a library would that finds no receive posted.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-named-parameter)
extern "C" [[gnu::visibility("default")]] int MPI_Rsend(const void*, int, MPI_Datatype, int, int, MPI_Comm) {
  return MPI_ERR_OTHER;
}
extern "C" [[gnu::visibility("default")]] int MPI_Irsend(const void*, int, MPI_Datatype, int, int, MPI_Comm,
                                                         MPI_Request*) {
  return MPI_ERR_OTHER;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-named-parameter)

namespace ferry::test {
namespace {

using messages = on_a_ring;

TEST_F(messages, a_receive_tells_the_source_the_tag_and_the_size) {
  const plain_end other = plain_send(outgoing(3), 7);
  numbers room(5, -1);
  const auto got = mpi::recv(room, mpi::any_source, comm);
  EXPECT_EQ(got.source(), previous);
  EXPECT_EQ(got.tag(), 7);
  EXPECT_EQ(got.bytes(), 24);
  EXPECT_EQ(got.count<std::int64_t>(), 3);
  EXPECT_THAT([&] { (void)got.count<std::complex<double>>(); }, fails_with("24 bytes", "16 bytes"));
  EXPECT_EQ(&*got, &room);
  EXPECT_THAT(room, testing::ElementsAre(incoming(3)[0], incoming(3)[1], incoming(3)[2], -1, -1));
}

TEST_F(messages, a_single_value_and_a_string_are_buffers) {
  EXPECT_EQ(*mpi::sendrecv(rank + 0.5, next, 0.0, previous, comm), previous + 0.5);
  const std::string word = "rank " + std::to_string(rank);
  EXPECT_EQ(*mpi::sendrecv(word, next, views::into<std::string>(), previous, comm), "rank " + std::to_string(previous));
}

TEST_F(messages, a_resizing_receive_grows_shrinks_and_empties_its_vector) {
  numbers room;
  for (const int count : {4, long_message, 2, 0}) {
    const plain_end other = plain_send(outgoing(count));
    EXPECT_EQ(mpi::recv(room | views::resize, previous, comm).count<std::int64_t>(), count);
    EXPECT_EQ(room, incoming(count));
  }
}

TEST_F(messages, with_count_sends_only_the_first_items) {
  plain_end other = plain_receive(5);
  mpi::send(outgoing(5) | views::with_count(2), next, comm);
  EXPECT_EQ(other.message(), incoming(2));
  EXPECT_THAT([&] { mpi::send(outgoing(5) | views::with_count(6), next, comm); }, fails_with("with_count(6)", "5"));
}

TEST_F(messages, no_rank_sends_and_receives_nothing) {
  numbers room(2, 9);
  mpi::send(room, mpi::no_rank, comm);
  const auto got = mpi::recv(room, mpi::no_rank, comm);
  EXPECT_EQ(got.source(), mpi::no_rank);
  EXPECT_EQ(got.bytes(), 0);
  EXPECT_EQ(mpi::irecv(room, mpi::no_rank, comm).wait().source(), mpi::no_rank);
  EXPECT_EQ(room, numbers(2, 9));
  EXPECT_EQ(mpi::recv(room | views::resize, mpi::no_rank, comm).source(), mpi::no_rank);
  EXPECT_TRUE(room.empty());
}

TEST_F(messages, a_synchronous_send_ends_only_after_its_receive_has_started) {
  auto sending = mpi::issend(outgoing(1), next, comm);
  EXPECT_FALSE(sending.test());
  meet();
  EXPECT_EQ(plain_receive(1).message(), incoming(1));
}

TEST_F(messages, a_buffered_send_ends_before_its_receive_has_started) {
  const mpi::send_space space{long_message * sizeof(std::int64_t)};
  EXPECT_THAT([] { const mpi::send_space second{8}; }, fails_with("already"));
  mpi::bsend(outgoing(long_message), next, comm);
  EXPECT_EQ(plain_receive(long_message).message(), incoming(long_message));
}

TEST_F(messages, a_ready_send_meets_receives_that_mpi_has_not_been_given_yet) {
  auto resizing = mpi::irecv(views::into<numbers>(), previous, comm);
  auto behind = mpi::irecv(numbers(2), previous, comm);
  meet();
  mpi::rsend(outgoing(3), next, comm);
  mpi::irsend(outgoing(2), next, comm).wait();
  EXPECT_EQ(*resizing.wait(), incoming(3));
  EXPECT_EQ(*behind.wait(), incoming(2));
}

TEST_F(messages, a_probe_describes_a_message_and_leaves_it) {
  EXPECT_FALSE(mpi::iprobe(mpi::any_source, comm));
  EXPECT_FALSE(mpi::improbe(mpi::any_source, comm));
  meet();
  const plain_end other = plain_send(outgoing(3), 4);
  EXPECT_EQ(mpi::probe(previous, comm).count<std::int64_t>(), 3);
  EXPECT_EQ(mpi::iprobe(previous, comm).value_or(mpi::status{}).tag(), 4);
  EXPECT_FALSE(mpi::iprobe(previous, 5, comm));
  EXPECT_EQ(plain_receive(3, 4).message(), incoming(3));
}

TEST_F(messages, a_matched_message_is_received_once_and_by_nobody_else) {
  const plain_end other = plain_send(outgoing(3));
  mpi::message found = mpi::mprobe(previous, comm);
  EXPECT_FALSE(mpi::iprobe(previous, comm));
  EXPECT_EQ(*mpi::mrecv(views::into<numbers>(), found), incoming(3));
  EXPECT_THAT([&] { mpi::mrecv(views::into<numbers>(), found); }, fails_with("twice"));
}

TEST_F(messages, a_dropped_matched_message_lets_its_sender_go_on) {
  auto sending = mpi::issend(outgoing(long_message), next, comm);
  EXPECT_EQ(mpi::mprobe(previous, comm).count<std::int64_t>(), long_message);
  sending.wait();
}

TEST_F(messages, a_probe_does_not_see_the_message_of_an_earlier_receive) {
  auto first = mpi::irecv(views::into<numbers>(), previous, comm);
  meet();
  const plain_end one = plain_send(outgoing(1));
  const plain_end two = plain_send(outgoing(2));
  EXPECT_EQ(mpi::probe(previous, comm).count<std::int64_t>(), 2);
  EXPECT_EQ(*mpi::recv(numbers(2), previous, comm), incoming(2));
  EXPECT_EQ(*first.wait(), incoming(1));
}

TEST_F(messages, receives_match_in_posting_order_whatever_order_they_are_waited_for_in) {
  std::vector<numbers> rooms(12);
  std::vector<mpi::any_request> pending;
  for (std::size_t i = 0; i < rooms.size(); ++i) {
    const int source = i % 2 == 0 ? previous : mpi::any_source;
    const int tag = i % 4 < 2 ? 3 : mpi::any_tag;
    if (i % 3 == 1) {
      rooms[i].resize(i + 1);
      pending.push_back(mpi::irecv(rooms[i], source, tag, comm));
    } else {
      pending.push_back(mpi::irecv(rooms[i] | views::resize, source, tag, comm));
    }
  }
  meet();
  for (int count = 1; count <= 12; ++count) mpi::send(outgoing(count), next, 3, comm);
  for (std::size_t i = rooms.size(); i-- > 0;) {
    pending[i].wait();
    EXPECT_EQ(rooms[i], incoming(static_cast<index_t>(i) + 1));
  }
}

TEST_F(messages, resizing_receives_on_many_threads_get_each_message_once) {
  if (mpi::provided_threading() != mpi::threading::multiple) GTEST_SKIP() << "MPI allows no threads";
  constexpr int each = 25;
  std::vector<numbers> sizes(4);
  std::vector<std::thread> threads;
  threads.reserve(sizes.size());
  for (numbers& seen : sizes)
    threads.emplace_back([&] {
      for (int i = 0; i < each; ++i) {
        const numbers got = i % 2 == 0 ? *mpi::recv(views::into<numbers>(), previous, comm)
                                       : *mpi::irecv(views::into<numbers>(), mpi::any_source, comm).wait();
        EXPECT_EQ(got, incoming(std::ssize(got)));
        seen.push_back(std::ssize(got));
      }
    });
  for (int count = 0; count < 4 * each; ++count) mpi::send(outgoing(count), next, comm);
  for (std::thread& thread : threads) thread.join();
  numbers all;
  for (const numbers& seen : sizes) {
    EXPECT_TRUE(std::ranges::is_sorted(seen));
    all.insert(all.end(), seen.begin(), seen.end());
  }
  std::ranges::sort(all);
  EXPECT_EQ(all, counting(index_t{4} * each, 0));
}

TEST_F(messages, a_resizing_receive_progresses_while_its_rank_blocks_in_a_send) {
  auto pending = mpi::irecv(views::into<numbers>(), previous, comm);
  mpi::ssend(outgoing(long_message), next, comm);
  EXPECT_EQ(*pending.wait(), incoming(long_message));
}

TEST_F(messages, a_resizing_receive_progresses_while_its_rank_blocks_in_plain_mpi) {
  if (mpi::provided_threading() != mpi::threading::multiple) GTEST_SKIP() << "MPI allows no threads";
  if (size < 2) GTEST_SKIP() << "MPICH 4.0 ends a send to oneself only when its receive is waited for";
  auto pending = mpi::irecv(views::into<numbers>(), previous, comm);
  MPI_Ssend(outgoing(3).data(), 3, MPI_INT64_T, next, 0, comm.native());
  EXPECT_EQ(*pending.wait(), incoming(3));
}

TEST_F(messages, a_message_that_is_too_long_is_an_error_that_names_the_peer_and_the_room) {
  const auto is_reported = fails_with<mpi::error>("recv from rank " + std::to_string(previous), "tag 6", "16 bytes");
  const plain_end one = plain_send(outgoing(3), 6);
  const plain_end two = plain_send(outgoing(3), 6);
  const plain_end three = plain_send(outgoing(3), 6);
  EXPECT_THAT([&] { mpi::recv(numbers(2), previous, 6, comm); }, is_reported);
  EXPECT_THAT([&] { mpi::irecv(numbers(2), previous, 6, comm).wait(); }, is_reported);
  EXPECT_THAT([&] { mpi::recv(numbers(4) | views::with_count(2), previous, 6, comm); }, is_reported);
}

TEST_F(messages, a_matched_message_that_is_too_long_is_an_error_that_names_both_sizes) {
  const plain_end other = plain_send(outgoing(3));
  mpi::message found = mpi::mprobe(previous, comm);
  EXPECT_THAT([&] { mpi::mrecv(numbers(2), found); }, fails_with<mpi::error>("24 bytes", "16 bytes"));
}

TEST_F(messages, a_resizing_receive_refuses_a_part_of_an_element_and_lets_the_sender_go_on) {
  auto sending = mpi::issend(std::string(11, 'x'), next, comm);
  EXPECT_THAT([&] { mpi::recv(views::into<numbers>(), previous, comm); }, fails_with("11 bytes", "8 bytes"));
  sending.wait();
}

TEST_F(messages, bad_ranks_tags_and_communicators_are_refused) {
  numbers one(1);
  EXPECT_THAT([&] { mpi::send(one, size, comm); }, fails_with("send to rank " + std::to_string(size), "ranks 0 to"));
  EXPECT_THAT([&] { mpi::send(one, mpi::any_source, comm); }, fails_with("is refused"));
  EXPECT_THAT([&] { mpi::send(one, next, mpi::any_tag, comm); }, fails_with("is refused"));
  EXPECT_THAT([&] { (void)mpi::irecv(one, -77, comm); }, fails_with("recv from rank -77"));
  EXPECT_THAT([&] { mpi::probe(previous, -77, comm); }, fails_with("tag -77"));
  EXPECT_THAT([&] { (void)mpi::send_init(one, size, comm); }, fails_with("is refused"));
  EXPECT_THAT([&] { mpi::send(one, 0, mpi::comm_view{}); }, fails_with("null communicator"));
  EXPECT_THAT([&] { mpi::send(mpi::in_place, next, comm); }, fails_with("in place"));
}

TEST_F(messages, an_exchange_within_one_buffer_is_refused) {
  numbers one(1);
  EXPECT_THAT([&] { mpi::sendrecv(one, next, one, previous, comm); }, fails_with("one buffer"));
  EXPECT_THAT([&] { (void)mpi::isendrecv(one, next, one, previous, comm); }, fails_with("one buffer"));
  numbers three = outgoing(3);
  const std::span all{three};
  EXPECT_THAT([&] { mpi::sendrecv(all.first(2), next, all.last(2), previous, comm); }, fails_with("overlap"));
  EXPECT_THAT([&] { mpi::sendrecv(all.last(1), next, three | views::resize, previous, comm); }, fails_with("overlap"));
}

TEST_F(messages, parts_of_one_array_that_interleave_are_exchanged) {
  numbers both = outgoing(4);
  const view<std::int64_t, 2> square(both.data(), {2, 2});
  mpi::sendrecv(square.slice({0, 2}, {0, 1}), next, square.slice({0, 2}, {1, 2}), previous, comm);
  EXPECT_EQ(both, (numbers{outgoing(4)[0], incoming(4)[0], outgoing(4)[2], incoming(4)[2]}));
}

}  // namespace
}  // namespace ferry::test
