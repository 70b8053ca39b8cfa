// What a channel promises, whatever the ranks are.
#include <thread>

#include <ferry/device/copy.hpp>

#include "support/backends.hpp"
#include "support/dice.hpp"
#include "support/errors.hpp"
#include "support/queue_hold.hpp"
#include "transport_support.hpp"

namespace ferry::test {
namespace {

using cluster::channel;
using cluster::channel_route;

/// Numbers on a device.
class numbers {
 public:
  numbers(const device& where, index_t count, int value = -1)
      : memory_(where, static_cast<std::size_t>(count) * sizeof(int)), all(memory_.data<int>(), {count}) {
    queue on{where};
    fill(on, all, value);
  }

  void write(queue& on, const std::vector<int>& values) const { copy(on, all, view<const int>{std::span{values}}); }
  std::vector<int> read(queue& on) const {
    std::vector<int> values(static_cast<std::size_t>(all.size()));
    copy(on, view<int>{std::span{values}}, all);
    on.wait();
    return values;
  }

 private:
  buffer memory_;

 public:
  const view<int> all;
};

channel ring_of(const rank_set& ranks) { return {ranks, {.to = next_rank(ranks), .from = previous_rank(ranks)}}; }

/// MPI takes no emulated or OpenCL memory, and may or may not take CUDA's.
auto is_route_without_ipc(const device& where) {
  if (ranks_are_threads()) return testing::AnyOf(channel_route::same_process, channel_route::same_process);
  if (where == host()) return testing::AnyOf(channel_route::host, channel_route::host);
  return testing::AnyOf(channel_route::staged,
                        is_cuda_or_hip(where.backend()) ? channel_route::direct : channel_route::staged);
}

/// Messages grow and shrink, go from padded rows to padded columns, and are overwritten as soon as they are sent.
channel_route pass_matrices(const rank_set& ranks, const device& where, index_t longest_side) {
  const auto value = [](int rank, index_t i, index_t j) { return static_cast<int>(rank + 10 * i + 100'000 * j); };
  dice roll{static_cast<std::uint64_t>(seeds(1).begin)};
  channel ring = ring_of(ranks);
  queue on{where};
  for (const index_t side : {index_t{1}, index_t{20}, longest_side, index_t{40}, index_t{50}}) {
    const index_t rows = side, columns = side + roll.between(0, 5), gap = roll.between(0, 3);
    const numbers out{where, rows * (columns + gap)}, in{where, (rows + gap) * columns};
    std::vector<int> sent(static_cast<std::size_t>(out.all.size()), -1);
    std::vector<int> expected(static_cast<std::size_t>(in.all.size()), -1);
    for (index_t i = 0; i < rows; ++i) {
      for (index_t j = 0; j < columns; ++j) {
        sent[static_cast<std::size_t>(i * (columns + gap) + j)] = value(ranks.rank(), i, j);
        expected[static_cast<std::size_t>(j * (rows + gap) + i)] = value(previous_rank(ranks), i, j);
      }
    }
    out.write(on, sent);
    ring.send(on, view<const int, 2>{out.all.data(), {rows, columns}, layout::row_major, columns + gap});
    fill(on, out.all, -2);
    ring.receive(on, view<int, 2>{in.all.data(), {rows, columns}, layout::column_major, rows + gap});
    EXPECT_TRUE(in.read(on) == expected) << rows << " by " << columns;
  }
  const channel_route route = ring.route();
  // A sender that ends passes what is left through the host. Two more sends wait until its last matrix has been taken.
  for (int i = 0; i < 2; ++i) {
    int token = 0;
    queue here{host()};
    ring.send(here, view<const int>{&token, {1}});
    ring.receive(here, view<int>{&token, {1}});
    here.wait();
  }
  return route;
}

using channel_on = on_each_backend;
FERRY_TEST_ON_ALL_BACKENDS(channel_on);

TEST_P(channel_on, views_of_any_layout_and_changing_size_arrive_by_the_best_route) {
  on_ranks([&](const rank_set& ranks) {
    const channel_route route = pass_matrices(ranks, target(), 750);
    if (!ranks_are_threads() && (is_cuda_or_hip(GetParam()) || GetParam() == backend::emulated)) {
      EXPECT_EQ(route, channel_route::ipc);
    } else {
      EXPECT_THAT(route, is_route_without_ipc(target()));
    }
  });
}

TEST_P(channel_on, messages_keep_their_place_among_the_work_of_both_queues) {
  constexpr int rounds = 12;
  constexpr index_t count = 2000;
  on_ranks([&](const rank_set& ranks) {
    channel ring = ring_of(ranks);
    const numbers out{target(), count}, in{target(), count}, history{target(), rounds * count};
    queue sending{target()}, receiving{target()};
    for (int round = 0; round < rounds; ++round) {
      if (round == 1 + ranks.rank()) enqueue_delay(sending);
      if (round == 5 + ranks.rank()) enqueue_delay(receiving);
      fill(sending, out.all, 10 * round + ranks.rank());
      ring.send(sending, out.all);
      ring.receive(receiving, in.all);
      copy(receiving, history.all.slice({round * count, (round + 1) * count}), in.all);
    }
    std::vector<int> expected;
    for (int round = 0; round < rounds; ++round)
      expected.insert(expected.end(), count, 10 * round + previous_rank(ranks));
    EXPECT_TRUE(history.read(receiving) == expected);
  });
}

TEST_P(channel_on, what_was_sent_outlives_the_sender_and_then_the_receiver_gets_an_error) {
  on_ranks([&](const rank_set& ranks) {
    queue on{target()};
    const numbers values{target(), 5000};
    channel signal = ring_of(ranks);
    {
      channel out{ranks, {.to = next_rank(ranks)}};
      for (const int value : {1, 2}) {
        fill(on, values.all, value);
        out.send(on, values.all);
      }
    }
    signal.send(on, view<int>{});
    signal.receive(on, view<int>{});
    channel in{ranks, {.from = previous_rank(ranks)}};
    for (const int value : {1, 2}) {
      in.receive(on, values.all);
      EXPECT_THAT(values.read(on), testing::Each(value));
    }
    EXPECT_THAT([&] { in.receive(on, values.all); }, fails_with("cannot receive on the channel from rank"));
  });
}

TEST_P(channel_on, a_sender_may_end_while_its_last_message_is_being_received) {
  on_ranks([&](const rank_set& ranks) {
    dice roll{static_cast<std::uint64_t>(seeds(1).begin)};
    queue on{target()};
    for (int round = 0; round < 10 && ranks.rank() < 2; ++round) {
      channel pair{ranks, 1 - ranks.rank()};
      const numbers values{target(), 20'000, ranks.rank() == 0 ? round : -1};
      if (ranks.rank() == 0) {
        pair.send(on, values.all);
        std::this_thread::sleep_for(std::chrono::microseconds(roll.between(0, 1000)));
      } else {
        pair.receive(on, values.all);
        EXPECT_TRUE(values.read(on) == std::vector<int>(20'000, round));
      }
    }
  });
}

using channel_between = on_each_backend;
FERRY_TEST_ON_ACCELERATORS(channel_between);

TEST_P(channel_between, the_device_and_the_host_falls_back_from_ipc) {
  on_ranks([&](const rank_set& ranks) {
    const device where = ranks.rank() == 0 ? target() : host();
    EXPECT_THAT(pass_matrices(ranks, where, 100), is_route_without_ipc(where));
  });
}

TEST_P(channel_between, two_devices_does_without_ipc_if_one_rank_refuses_it) {
  if (ranks_are_threads()) return;
  on_ranks([&](const rank_set& ranks) {
    const scoped_setting route{"FERRY_MPI_ROUTE", ranks.rank() == 1 ? "staged" : "auto"};
    const channel_route taken = pass_matrices(ranks, target(), 750);
    if (ranks.rank() == 1 || previous_rank(ranks) == 1) {
      EXPECT_THAT(taken, is_route_without_ipc(target()));
    }
  });
}

TEST_P(channel_between, thread_ranks_waits_for_no_device) {
  if (!ranks_are_threads()) return;
  on_ranks([&](const rank_set& ranks) {
    channel ring = ring_of(ranks);
    queue on{target()};
    const numbers values{target(), 100, ranks.rank()};
    const auto go_round = [&] {
      for (int step = 0; step < ranks.size(); ++step) {
        ring.send(on, values.all);
        ring.receive(on, values.all);
      }
    };
    go_round();  // allocates the mailboxes, which a device may not do while a queue is held
    on.wait();
    channel signal = ring_of(ranks);
    queue on_host{host()};
    for (int step = 0; step < ranks.size(); ++step) {
      signal.send(on_host, view<int>{});
      signal.receive(on_host, view<int>{});
    }
    std::optional<queue_hold> hold;
    if (ranks.rank() == 0) hold.emplace(on);
    go_round();
    if (hold) {
      EXPECT_FALSE(on.idle());
    }
    hold.reset();
    EXPECT_THAT(values.read(on), testing::Each(ranks.rank()));
  });
}

TEST(channels, a_view_of_another_shape_is_refused_and_the_message_stays) {
  on_ranks([](const rank_set& ranks) {
    channel ring = ring_of(ranks);
    queue on{host()};
    std::array<int, 6> out{1, 2, 3, 4, 5, 6}, in{};
    ring.send(on, view<int, 2>{out.data(), {2, 3}});
    const view<int, 2> turned{in.data(), {3, 2}};
    EXPECT_THAT([&] { ring.receive(on, turned); }, fails_with("cannot receive into", "has sent", "of 4 bytes"));
    ring.receive(on, view<int, 2>{in.data(), {2, 3}});
    EXPECT_EQ(in, out);
  });
}

TEST(channels, a_rank_may_send_to_itself_and_to_no_rank) {
  on_ranks([](const rank_set& ranks) {
    channel own{ranks, ranks.rank()}, edge{ranks, cluster::no_rank};
    queue on{host()};
    int value = 0;
    const view<int> one{&value, {1}};
    for (value = 0; value < 5; ++value) own.send(on, one);
    edge.send(on, one);
    edge.receive(on, one);
    EXPECT_EQ(value, 5);
    EXPECT_EQ(edge.route(), channel_route::none);
    for (int expected = 0; expected < 5; ++expected) {
      own.receive(on, one);
      EXPECT_EQ(value, expected);
    }
    EXPECT_THAT([&] { channel(ranks, ranks.size()); }, fails_with("cannot make a channel with rank"));
  });
}

TEST(channels, a_rank_that_ends_without_its_end_leaves_nobody_waiting) {
  on_ranks([](const rank_set& ranks) {
    if (ranks.rank() != 0) return;
    channel pair{ranks, 1};
    queue on{host()};
    int value = 0;
    const view<int> one{&value, {1}};
    const auto send_three = [&] {
      for (int i = 0; i < 3; ++i) pair.send(on, one);
    };
    EXPECT_THAT(send_three, fails_with("cannot send", "rank 1 has ended"));
    EXPECT_THAT([&] { pair.receive(on, one); }, fails_with("cannot receive", "rank 1 has ended"));
  });
}

}  // namespace
}  // namespace ferry::test
