// Flows of thread ranks order their devices' messages by events.
#include <ferry/cluster.hpp>

#include "cluster/flow/on_ranks.hpp"
#include "support/backends.hpp"
#include "support/dice.hpp"
#include "support/pinned.hpp"
#include "support/queue_hold.hpp"

namespace ferry::test {
namespace {

using thread_ranks_on_a_device = on_each_backend;
FERRY_TEST_ON_ACCELERATORS(thread_ranks_on_a_device);

TEST_P(thread_ranks_on_a_device, have_work_issued_behind_a_kernel_of_another_rank) {
  const pinned<int> flag{target(), 1};
  const gate reader_issued, writer_issued;
  cluster::run_thread_ranks(2, [&](const rank_set& ranks) {
    flow flow{ranks, with_device(target())};
    const data<number> x = flow.create<number>("x", {100}, distribution::on_rank(0));
    const data<number> y = flow.create<number>("y", {100}, distribution::on_rank(1));
    for (const data<number>& each : {x, y}) flow.task("start", writes(each)).on(target()).run(scale(0, 1));
    flow.task("copy", reads(x), writes(y)).on(target()).run(copy_numbers);
    flow.wait_for_tasks();

    flow.task("hold", updates(x)).on(target()).run([&](queue& on, view<number> all) {
      enqueue_hold(on, flag.data());
      enqueue_scale(on, all, 1, 2);
    });
    flow.task("read", reads(x), writes(y)).on(target()).run([&](queue& on, view<const number> from, view<number> to) {
      copy(on, to, from);
      reader_issued.open();
    });
    flow.task("overwrite", updates(x)).on(target()).priority(1).run([&](queue& on, view<number> all) {
      enqueue_scale(on, all, 10, 0);
      writer_issued.open();
    });
    EXPECT_TRUE(reader_issued.pass() && writer_issued.pass());
    raise_flag(flag.data());
    flow.wait_for_tasks();
    EXPECT_EQ(flow.fetch(y).get()(99), 3);
    EXPECT_EQ(flow.fetch(x).get()(99), 30);
  });
}

TEST_P(thread_ranks_on_a_device, pass_new_data_on_without_the_host) {
  const device_statistics before = target().statistics();
  cluster::run_thread_ranks(3, [&](const rank_set& ranks) {
    flow flow{ranks, with_device(target())};
    const data<number> x = flow.create<number>("x", {20'000});
    flow.task("start", writes(x)).on(target()).run(scale(0, 1));
    for (int hop = 1; hop <= 6; ++hop) flow.task("hop", updates(x)).on_rank(hop % 3).on(target()).run(scale(2, 1));
    EXPECT_EQ(flow.fetch(x.slice({19'999, 20'000})).get()(0), 127);
  });
  const device_statistics after = target().statistics();
  EXPECT_EQ(after.bytes_in - before.bytes_in, 0);
  EXPECT_LE(after.bytes_out - before.bytes_out, 3 * sizeof(number));
}

TEST(thread_ranks, learn_of_a_failure_that_shows_after_its_bytes_were_handed_over) {
  const std::array own{make_emulated_device(), make_emulated_device()};
  const pinned<int> flag{own[0], 1};
  const gate issued;
  cluster::run_thread_ranks(2, [&](const rank_set& ranks) {
    flow flow{ranks, with_device(own.at(static_cast<std::size_t>(ranks.rank())))};
    const data<number> x = flow.create<number>("x", {4}, distribution::on_rank(0));
    const data<number> y = flow.create<number>("y", {4}, distribution::on_rank(1));
    flow.task("fatal", writes(x)).run([&](queue& on, view<number> /*all*/) {
      enqueue_hold(on, flag.data());
      enqueue_fault(on);
    });
    flow.task("read", reads(x), writes(y)).run([&](queue& on, view<const number> from, view<number> to) {
      copy(on, to, from);
      issued.open();
    });
    EXPECT_TRUE(issued.pass());
    raise_flag(flag.data());
    EXPECT_THAT([&] { flow.wait(); }, fails_with("\"fatal\"", "a planned fault"));
    EXPECT_THAT([&] { (void)flow.acquire(reads(y)); }, fails_with("\"fatal\""));
  });
}

TEST(thread_ranks, that_wait_for_a_handover_stop_when_the_other_end_has_thrown) {
  const device shared = make_emulated_device();
  for (const int thrower : {0, 1}) {
    const auto program = [&](const rank_set& ranks) {
      flow flow{ranks, with_device(shared)};
      const data<number> x = flow.create<number>("x", {4}, distribution::on_rank(0));
      flow.task("start", writes(x)).run(scale(0, 1));
      if (ranks.rank() == thrower) throw std::range_error{"early"};
      flow.task("hop", updates(x)).on_rank(1).run(scale(2, 1));
      EXPECT_THROW(flow.wait(), error);
    };
    EXPECT_THROW(cluster::run_thread_ranks(2, program), std::range_error);
  }
}

TEST(thread_ranks, let_a_body_behind_a_handover_hold_the_last_handle_to_its_data) {
  const device shared = make_emulated_device();
  cluster::run_thread_ranks(2, [&](const rank_set& ranks) {
    std::vector<number> values(4, 5);
    flow flow{ranks, with_device(shared)};
    const data<number> x = flow.create<number>("x", {4}, distribution::on_rank(0));
    const data<number> y = flow.create<number>("y", {4}, distribution::on_rank(1));
    flow.task("slow", writes(x)).run([](queue& on, view<number> /*all*/) { enqueue_delay(on); });
    {
      const data<number> table = adopt(flow, "table", values);
      flow.task("look up", reads(x), reads(table), writes(y))
          .run([table](queue& on, view<const number> /*x*/, view<const number> from, view<number> to) {
            copy(on, to, from);
          });
    }
    EXPECT_EQ(flow.fetch(y).get()(3), 5);
  });
}

TEST(thread_ranks, throw_on_all_or_are_right_when_their_devices_fail) {
  for_each_seed(30, [](dice& roll) {
    const auto flaky = [&] {
      emulated_options options{.seed = static_cast<std::uint64_t>(roll.between(1, 1000))};
      if (roll.one_in(2)) options.failure_rate = 0.05;
      if (roll.one_in(3)) options.fault_at = static_cast<std::uint64_t>(roll.between(1, 12));
      return make_emulated_device(options);
    };
    const std::array own{flaky(), flaky(), flaky()};
    std::atomic<int> thrown = 0;
    cluster::run_thread_ranks(3, [&](const rank_set& ranks) {
      std::vector<number> values(8, 0);
      flow flow{ranks, with_device(own.at(static_cast<std::size_t>(ranks.rank())))};
      const data<number> x = flow.create<number>("x", {8});
      const data<number> result = adopt(flow, "result", values);
      flow.task("start", writes(x)).run(scale(0, 1));
      for (int hop = 1; hop <= 9; ++hop) flow.task("hop", updates(x)).on_rank(hop % 3).run(scale(2, 1));
      flow.task("keep", reads(x), writes(result)).on_rank(1).run(copy_numbers);
      try {
        flow.wait();
        EXPECT_THAT(values, testing::Each(1023));
      } catch (const error&) {
        ++thrown;
        EXPECT_THAT(values, testing::Each(testing::AnyOf(0, 1023)));
      }
    });
    EXPECT_THAT(thrown.load(), testing::AnyOf(0, 3));
  });
}

}  // namespace
}  // namespace ferry::test
