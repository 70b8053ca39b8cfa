#include "faults/programs.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <numeric>
#include <thread>

#include <ferry/cluster/channel.hpp>
#include <ferry/cluster/thread_ranks.hpp>

namespace ferry::test {
namespace {

using numbers = std::vector<index_t>;

numbers counting(index_t count, index_t first = 0) {
  numbers made(static_cast<std::size_t>(count));
  std::iota(made.begin(), made.end(), first);
  return made;
}

void add_one(queue& on, view<index_t> each) {
  parallel_for(on, "add", each.size(), [=](index_t i) { ++each(i); });
}

/// Steps that each turn a ring of numbers by one place, and then their sum.
void turn_a_ring(flow& tasks, bool by_speed) {
  constexpr index_t count = 64, replays = 4;
  numbers ring = counting(count);
  const std::array sides{tasks.adopt("ring", ring), tasks.create<index_t>("other", {count})};
  const recording two_steps = tasks.record([&] {
    for (const std::size_t from : {0U, 1U})
      tasks.task("turn", reads(sides[from], halo{1}.periodic()), writes(sides[1 - from]))
          .grain(8)
          .for_each(count, [](index_t i, global_view<const index_t> u, global_view<index_t> v) { v(i) = u(i + 1); });
  });
  for (index_t i = 0; i < replays; ++i) tasks.replay(two_steps);
  const auto total = tasks.create<index_t>("total", {1});
  auto adding = tasks.task("sum", reads(sides[0], halo{0}), reduces(total, sum, replacing)).grain(8);
  if (by_speed) static_cast<void>(adding.share_by_speed());
  adding.for_each(count, [](index_t i, global_view<const index_t> u, index_t& part) { part += u(i); });
  EXPECT_EQ(tasks.fetch(total).get()(0), count * (count - 1) / 2);
  tasks.wait();
  numbers expected = counting(count);
  std::ranges::rotate(expected, expected.begin() + 2 * replays);
  EXPECT_EQ(ring, expected);
}

}  // namespace

void use_queues_and_arrays(const std::vector<device>& two) {
  constexpr index_t side = 8;
  numbers values = counting(side * side), column(side);
  std::atomic<bool> was_called = false;
  const pin pinned{two[1], column.data(), side * sizeof(index_t)};
  const array<index_t, 2> here("here", two[0], {side, side}),
      there("there", two[1], {side, side}, layout::column_major);
  const array<index_t> sums("sums", two[1], {side}, {.memory = memory_kind::shared});
  queue first{two[0]}, second{two[1]};

  const event start = first.record(event_timing::on);
  deep_copy(first, here, view<index_t, 2>(values.data(), {side, side}));
  add_one(first, {here.data(), {here.size()}});
  first.call([&] { was_called = true; });
  const event added = first.record(event_timing::on);
  second.wait_for(added);
  deep_copy(second, there, here);
  advise(sums.data(), side * sizeof(index_t), advice::prefer, two[1]);
  prefetch(second, sums.data(), side * sizeof(index_t));
  deep_copy(second, sums, subview(there, 0, full_extent));
  deep_copy(second, column, sums);
  index_t total = 0;
  const view<index_t, 2> all = there.view();
  parallel_reduce(second, "sum", all.bounds(), [=](index_t i, index_t j, index_t& part) { part += all(i, j); }, total);
  while (!second.idle()) std::this_thread::yield();
  second.wait();

  EXPECT_GE(added.seconds_since(start), 0);
  EXPECT_TRUE(added.done() && was_called);
  EXPECT_EQ(column, counting(side, 1));
  EXPECT_EQ(total, side * side * (side * side + 1) / 2);
  EXPECT_EQ(create_mirror_view_and_copy(there)(side - 1, 0), side * (side - 1) + 1);
}

void use_tasks_in_little_memory(const std::vector<device>& two) {
  constexpr index_t tiles = 5, length = 128, rounds = 4;
  numbers pageable = counting(tiles * length);
  const array<index_t> pinned("pinned", two[0], {length}, {.memory = memory_kind::pinned});
  flow tasks{{.devices = two, .device_memory = 3 * length * sizeof(index_t), .workers = 1}};
  const data<index_t> x = tasks.adopt("x", pageable), y = tasks.adopt(pinned);
  for (index_t round = 0; round < rounds; ++round) {
    const device& on = two[static_cast<std::size_t>(round % 2)];
    for (index_t first = 0; first < x.size(); first += length)
      tasks.task("add", updates(x.slice({first, first + length}))).on(on).priority(first == 0 ? 1 : 0).run(add_one);
    tasks.task("add anywhere", updates(y))
        .run(
            [](view<index_t> each) {
              for (index_t& one : as_span(each)) ++one;
            },
            add_one);
    tasks.task("add", commutes(y)).on(on).run(add_one);
  }
  tasks.wait();
  EXPECT_EQ(pageable, counting(tiles * length, rounds));
  EXPECT_EQ(std::ranges::count(as_span(pinned), 2 * rounds), length);
}

void use_loops_and_replay(const std::vector<device>& two) {
  flow on_both{{.devices = two, .workers = 1}};
  turn_a_ring(on_both, true);

  numbers values = counting(4);
  flow on_one{{.devices = std::vector{two[0]}, .workers = 1}};
  const data<index_t> x = on_one.adopt("x", values);
  const recording diamond = on_one.record([&] {
    for (const range part : {range{0, 4}, range{0, 2}, range{2, 4}, range{0, 4}})
      on_one.task("add", updates(x.slice(part))).on(two[0]).run(add_one);
  });
  for (int i = 0; i < 4; ++i) on_one.replay(diamond);
  on_one.wait();
  EXPECT_EQ(values, counting(4, 12));
}

void use_loans(const std::vector<device>& two) {
  const array<index_t> home("home", two[0], {16});
  deep_copy(home, counting(16));
  queue own{two[1]};
  flow tasks{{.devices = two, .workers = 1}};
  const data<index_t> x = tasks.adopt(home);
  tasks.task("add", updates(x)).on(two[0]).run(add_one);
  {
    const loan<index_t> lent = tasks.acquire(updates(x), own);
    add_one(own, lent.view());
  }
  tasks.task("add", updates(x)).on(two[1]).run(add_one);
  {
    const loan<const index_t> lent = tasks.acquire(reads(x));
    EXPECT_EQ(lent.view()(15), 18);
  }
  tasks.wait();
  numbers result(16);
  deep_copy(result, home);
  EXPECT_EQ(result, counting(16, 3));
}

void use_ranks(const std::vector<device>& two) {
  cluster::run_thread_ranks(2, [&](const rank_set& ranks) {
    const device& own = two[static_cast<std::size_t>(ranks.rank())];
    flow tasks{ranks, {.devices = std::vector{own}, .workers = 1}};
    turn_a_ring(tasks, false);

    const array<index_t> message("message", own, {4});
    queue on{own};
    cluster::channel link{ranks, 1 - ranks.rank()};
    deep_copy(message, counting(4, ranks.rank()));
    link.send(on, message.view());
    link.receive(on, message.view());
    numbers received(4);
    deep_copy(received, message);
    EXPECT_EQ(received, counting(4, 1 - ranks.rank()));
  });
}

}  // namespace ferry::test
