#include <atomic>
#include <stdexcept>
#include <thread>

#include "flow/fixtures.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"
#include "support/gate.hpp"

namespace ferry::test {
namespace {

using testing::Each;
using testing::ElementsAre;

class replays : public on_each_backend {
 protected:
  [[nodiscard]] static bool makes_graphs() { return is_cuda_or_hip(GetParam()) || GetParam() == backend::emulated; }

  /// x = 2x + 1, and y = x + 100 by way of scratch.
  [[nodiscard]] recording record_step(flow& into, const data<number>& x, const data<number>& y) const {
    return into.record([&] {
      into.task("double", updates(x)).on(target()).run(scale(2, 0));
      into.task("increment", updates(x)).on(target()).run(scale(1, 1));
      into.task("pass on", reads(x), task_scratch<number>({x.size()}), writes(y))
          .on(target())
          .run([](queue& on, view<const number> from, view<number> scratch, view<number> to) {
            copy(on, scratch, from);
            enqueue_scale(on, scratch, 1, 100);
            copy(on, to, scratch);
          });
    });
  }
};
FERRY_TEST_ON_ALL_BACKENDS(replays);

TEST_P(replays, plan_their_tasks_once_and_then_launch_one_graph) {
  std::vector<number> values(8, 0);
  flow flow{with_device(target())};
  const data<number> all = adopt(flow, "all", values);
  const recording step = record_step(flow, all.slice({0, 4}), all.slice({4, 8}));
  EXPECT_EQ(flow.progress().submitted, 0);
  const std::uint64_t before = target().statistics().tasks;
  for (int i = 0; i < 10; ++i) flow.replay(step);
  flow.wait();
  EXPECT_THAT(values, ElementsAre(1023, 1023, 1023, 1023, 1123, 1123, 1123, 1123));
  EXPECT_EQ(target().statistics().tasks - before, 30);
  EXPECT_EQ(step.counts().tasks_planned, 3);
  EXPECT_EQ(step.counts().graphs_built, makes_graphs() ? 1 : 0);
  EXPECT_EQ(step.counts().graphs_launched, makes_graphs() ? 9 : 0);
}

TEST_P(replays, are_right_whatever_happened_to_their_data) {
  std::vector<number> values(64, 0);
  std::vector<number> large(1024, 0);
  flow flow{with_device(target(), 8192)};
  const data<number> x = adopt(flow, "x", values);
  const data<number> y = flow.create<number>("y", {64});
  const data<number> intruder = adopt(flow, "intruder", large);
  const recording step = record_step(flow, x, y);
  number expected = 0;
  const std::vector<std::function<void()>> events{
      [] {}, [&] { flow.task("on the host", writes(x)).run(set_to(expected = 5)); },
      [&] { flow.task("evict", updates(intruder)).on(target()).run(scale(1, 1)); }, [&] { flow.discard(y); },
      [&] {
        flow.wait();
        std::ranges::fill(values, expected = 7);
      }};
  for (const auto& happen : events) {
    happen();
    for (int i = 0; i < 3; ++i) {
      flow.replay(step);
      expected = 2 * expected + 1;
      EXPECT_EQ(flow.fetch(y).get()(63), expected + 100);
    }
  }
  EXPECT_EQ(step.counts().tasks_planned, 3);
}

TEST_P(replays, run_bodies_that_cannot_or_must_not_be_captured_each_time) {
  std::vector<number> values(2, 0);
  flow flow{with_device(target())};
  const data<number> x = adopt(flow, "x", values);
  std::atomic<number> seen = 0;
  std::atomic<number> term = 0;
  const recording step = flow.record([&] {
    flow.task("plain", updates(x)).on(target()).run(scale(2, 0));
    flow.task("changing", updates(x)).on(target()).every_replay().run([&](queue& on, view<number> it) {
      enqueue_scale(on, it, 1, ++term);
    });
    flow.task("waiting", reads(x)).on(target()).run([&](queue& on, view<const number> it) {
      number first = 0;
      copy(on, view<number>(&first, {1}), it.slice({0, 1}));
      on.wait();
      seen += first;
    });
    flow.task("plain", updates(x)).on(target()).run(scale(1, 10));
  });
  for (int i = 0; i < 4; ++i) flow.replay(step);
  flow.wait();
  EXPECT_EQ(seen, 1 + 24 + 71 + 166);
  EXPECT_THAT(values, Each(176));
  EXPECT_EQ(step.counts().graphs_built, makes_graphs() ? 2 : 0);
}

TEST_P(replays, cross_between_places_and_fold_reductions) {
  std::vector<number> values{1, 0};
  flow flow{with_device(target())};
  const data<number> both = adopt(flow, "both", values);
  const data<number> x = both.slice({0, 1});
  const recording step = flow.record([&] {
    flow.task("there", updates(x)).on(target()).run(scale(3, 0));
    flow.prefetch(x, host());
    flow.task("here", updates(x)).run([](view<number> it) { ++it(0); });
    flow.task("sum", reads(x), reduces(both.slice({1, 2}), sum)).on(target()).run(copy_numbers);
    flow.task("count", commutes(both.slice({1, 2}))).run([](view<number> it) { it(0) += 1000; });
  });
  const recording twice = flow.record([&] {
    for (int i = 0; i < 2; ++i) flow.replay(step);
  });
  for (int i = 0; i < 2; ++i) flow.replay(twice);
  flow.wait();
  EXPECT_THAT(values, ElementsAre(121, 4000 + 4 + 13 + 40 + 121));
}

TEST_P(replays, of_more_data_than_fits_go_task_by_task) {
  std::vector<number> values(4096, 0);
  flow flow{with_device(target(), 8192)};
  const data<number> x = adopt(flow, "x", values);
  recording step = flow.record([&] {
    for (index_t first = 0; first < 4096; first += 256)
      flow.task("tile", updates(x.slice({first, first + 256}))).on(target()).run(scale(2, 1));
  });
  for (int i = 0; i < 3; ++i) flow.replay(step);
  step = {};
  flow.wait();
  EXPECT_THAT(values, Each(7));
}

TEST_P(replays, report_a_failure_and_go_on_after_it) {
  flow flow{with_device(target())};
  const data<number> x = flow.create<number>("x", {1});
  std::atomic<bool> fails = false;
  const recording step = flow.record([&] {
    flow.task("start", writes(x)).on(target()).run([](queue& on, view<number> it) { fill(on, it, 4); });
    flow.task("fragile", updates(x)).on(target()).every_replay().run([&](queue& on, view<number> it) {
      if (fails) throw error{"planned"};
      enqueue_scale(on, it, 2, 0);
    });
  });
  for (const bool this_time : {false, false, true, false}) {
    fails = this_time;
    flow.replay(step);
    if (this_time) {
      EXPECT_THAT([&] { flow.fetch(x).get(); }, fails_with("planned"));
    } else {
      EXPECT_EQ(flow.fetch(x).get()(0), 8);
    }
  }
}

TEST(a_replay, runs_independent_host_tasks_side_by_side) {
  flow flow{host_only()};
  std::atomic<int> arrived = 0;
  const std::vector<gate> meetings(3);
  const recording step = flow.record([&] {
    for (int i = 0; i < 2; ++i) {
      flow.task("meet").run([&] {
        const auto number_of_arrival = static_cast<std::size_t>(arrived++);
        if (number_of_arrival % 2 == 1) meetings[number_of_arrival / 2].open();
        EXPECT_TRUE(meetings[number_of_arrival / 2].pass());
      });
    }
  });
  for (int i = 0; i < 3; ++i) flow.replay(step);
  flow.wait();
  EXPECT_EQ(arrived, 6);
}

TEST(a_recording, leaves_out_the_tasks_of_other_threads) {
  std::vector<number> values(1, 0);
  flow flow{host_only()};
  const data<number> x = adopt(flow, "x", values);
  const auto add = [&](number term) { flow.task("add", updates(x)).run([term](view<number> it) { it(0) += term; }); };
  const recording step = flow.record([&] {
    add(1);
    std::thread{add, 100}.join();
  });
  for (int i = 0; i < 2; ++i) flow.replay(step);
  flow.wait();
  EXPECT_EQ(values[0], 102);
}

TEST(a_recording, refuses_what_a_submission_would_and_calls_that_wait) {
  flow flow{host_only()};
  const data<number> x = flow.create<number>("x", {2});
  const auto recording_of = [&](const std::function<void()>& calls) {
    return [&, calls] { (void)flow.record(calls); };
  };
  EXPECT_THAT(recording_of([&] { flow.wait(); }), fails_with("wait cannot be recorded"));
  EXPECT_THAT(recording_of([&] { (void)flow.fetch(x); }), fails_with("fetch cannot be recorded"));
  EXPECT_THAT(recording_of([&] { (void)flow.acquire(writes(x)); }), fails_with("acquire cannot be recorded"));
  EXPECT_THAT([&] { flow.replay({}); }, fails_with("refers to nothing"));

  const recording step = flow.record([&] {
    for (int i = 0; i < 2; ++i) flow.task("bump", updates(x)).run([](view<number> it) { ++it(0); });
  });
  EXPECT_THAT([&] { ferry::flow{host_only()}.replay(step); }, fails_with("another flow"));
  for (int round = 0; round < 2; ++round) {
    EXPECT_THAT([&] { flow.replay(step); }, fails_with("task \"bump\"", "none of which has been written"));
    flow.task("start", writes(x)).run(set_to(0));
    flow.replay(step);
    loan<const number> lent = flow.acquire(reads(x));
    EXPECT_EQ(lent.view()(0), 2);
    EXPECT_THAT([&] { flow.replay(step); }, fails_with("task \"bump\"", "on loan"));
    lent.release();
    flow.discard(x);
  }
}

}  // namespace
}  // namespace ferry::test
