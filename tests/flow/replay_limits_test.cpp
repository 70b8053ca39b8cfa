// Replays that meet data, bodies or tasks that a stretch cannot take as they are.
#include <atomic>
#include <set>

#include "flow/structure/outside.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"

namespace ferry::test {
namespace {

using testing::Each;

class awkward_replays : public on_each_backend {
 protected:
  [[nodiscard]] static std::size_t one_if_it_captures() {
    return is_cuda_or_hip(GetParam()) || GetParam() == backend::emulated ? 1 : 0;
  }
  [[nodiscard]] flow_options options() const { return target() == host() ? host_only() : with_device(target()); }
};
FERRY_TEST_ON_ALL_BACKENDS(awkward_replays);

void fill_with_three(queue& on, view<number> it) { fill(on, it, 3); }
void look(queue& /*on*/, view<const number> /*it*/) {}

TEST_P(awkward_replays, refuse_a_task_that_reads_what_the_last_replay_discarded) {
  flow flow{options()};
  const data<number> y = flow.create<number>("y", {8});
  const recording step = flow.record([&] {
    flow.task("left", reads(y.slice({0, 4}))).on(target()).run(look);
    flow.task("right", reads(y.slice({4, 8}))).on(target()).run(look);
    flow.discard(y.slice({4, 8}));
  });
  for (int round = 0; round < 3; ++round) {
    flow.task("start", writes(y)).on(target()).run(fill_with_three);
    flow.replay(step);
    EXPECT_THAT([&] { flow.replay(step); }, fails_with("task \"right\"", "none of which has been written"));
  }
  flow.wait();
}

TEST_P(awkward_replays, keep_their_graph_when_they_discard) {
  std::vector<number> values(4, 0);
  flow flow{options()};
  const data<number> x = adopt(flow, "x", values);
  const data<number> y = flow.create<number>("y", {4});
  const recording step = flow.record([&] {
    flow.task("start", writes(y)).on(target()).run(fill_with_three);
    flow.task("use", reads(y), writes(x)).on(target()).run(copy_numbers);
    flow.discard(y);
  });
  for (int i = 0; i < 6; ++i) {
    flow.replay(step);
    flow.task("intrude", writes(flow.create<number>("other", {4}))).on(target()).run(fill_with_three);
  }
  flow.wait();
  EXPECT_THAT(values, Each(3));
  EXPECT_EQ(step.counts().graphs_launched, 5 * one_if_it_captures());
}

TEST_P(awkward_replays, overwrite_a_spoiled_input_as_their_tasks_would) {
  flow flow{options()};
  const data<number> x = flow.create<number>("x", {1});
  const recording step = flow.record([&] {
    flow.task("look", reads(x)).on(target()).run(look);
    flow.task("renew", writes(x)).on(target()).run(fill_with_three);
  });
  flow.task("start", writes(x)).run(set_to(1));
  flow.replay(step);
  flow.task("break", writes(x)).run(break_down);
  EXPECT_THROW(flow.wait(), std::logic_error);
  flow.replay(step);
  EXPECT_THAT([&] { flow.wait(); }, fails_with("task \"look\" was skipped"));
  EXPECT_EQ(first_of(flow, x), 3);
}

TEST_P(awkward_replays, never_try_to_capture_a_body_that_may_not_throw) {
  flow flow{options()};
  std::atomic<int> calls = 0;
  const recording step = flow.record([&] {
    flow.task("wait").on(target()).run([&](queue& on) noexcept {  // NOLINT(bugprone-exception-escape)
      on.wait();
      ++calls;
    });
  });
  for (int i = 0; i < 3; ++i) flow.replay(step);
  flow.wait();
  EXPECT_EQ(calls, 3);
}

TEST_P(awkward_replays, hold_up_no_task_that_must_run_before_a_detached_one_ends) {
  flow flow{options()};
  const data<number> x = flow.create<number>("x", {1});
  const data<number> y = flow.create<number>("y", {1});
  const recording step = flow.record([&] {
    flow.task("dependent", updates(x)).on(target()).run([](queue&, view<number>) {});
    flow.task("independent", writes(y)).on(target()).run(fill_with_three);
  });
  for (int i = 0; i < 3; ++i) {
    outside_event event{flow, x};
    flow.replay(step);
    event.deliver(first_of(flow, y) + i);
    EXPECT_EQ(first_of(flow, x), 3 + i);
  }
}

TEST(a_capture, is_put_off_while_a_body_runs_on_the_device) {
  const device accelerator = make_emulated_device();
  std::vector<number> values{0};
  flow flow{with_device(accelerator)};
  const data<number> x = adopt(flow, "x", values);
  const recording step = flow.record([&] { flow.task("add", updates(x)).on(accelerator).run(scale(1, 1)); });
  flow.replay(step);
  const gate started, released;
  flow.task("slow").on(accelerator).run([=](queue&) {
    started.open();
    released.pass();
  });
  started.pass();
  for (int i = 0; i < 100; ++i) flow.replay(step);
  EXPECT_EQ(step.counts().graphs_built, 0);
  released.open();
  flow.wait_for_tasks();
  flow.replay(step);
  flow.wait();
  EXPECT_EQ(step.counts().graphs_built, 1);
  EXPECT_EQ(values[0], 102);
}

TEST(a_replayed_body, sees_the_strides_of_a_matrix_with_one_column) {
  std::vector<number> values(5);
  flow flow{host_only()};
  const view<number, 2> column(values.data(), {5, 1}, layout::column_major);
  const data<number, 2> a = flow.adopt("a", column);
  const recording step = flow.record([&] {
    for (int i = 0; i < 2; ++i)
      flow.task("look", reads(a)).run([&](view<const number, 2> it) { EXPECT_EQ(it.stride(1), column.stride(1)); });
  });
  for (int i = 0; i < 2; ++i) flow.replay(step);
  flow.wait();
}

TEST(a_recording, shares_large_scratch_among_its_tasks) {
  flow flow{host_only(1)};
  const auto large = task_scratch<number>({index_t{1} << 22U});
  std::set<const number*> seen;
  const recording step = flow.record([&] {
    for (int i = 0; i < 50; ++i) {
      flow.task("work", large, large).run([&](view<number> one, view<number> other) {
        EXPECT_NE(one.data(), other.data());
        seen.insert({one.data(), other.data()});
      });
    }
  });
  for (int i = 0; i < 2; ++i) flow.replay(step);
  flow.wait();
  EXPECT_EQ(seen.size(), 2);
}

}  // namespace
}  // namespace ferry::test
