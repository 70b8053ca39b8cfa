#include <gmock/gmock.h>

#include <atomic>
#include <optional>

#include "flow/fixtures.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"
#include "support/gate.hpp"

namespace ferry::test {
namespace {

using testing::Each;
using testing::ElementsAre;

using flow_data = on_each_backend;
FERRY_TEST_ON_ALL_BACKENDS(flow_data);

TEST_P(flow_data, may_be_changed_by_the_program_after_a_wait) {
  std::vector<number> values(100, 1);
  flow flow{with_device(target())};
  const data<number> x = adopt(flow, "x", values);
  for (const number expected : {3, 9, 21}) {
    flow.task("step", updates(x)).on(target()).run(scale(2, 1));
    flow.wait();
    EXPECT_THAT(values, Each(expected));
    for (number& each : values) ++each;
  }
}

TEST_P(flow_data, is_written_back_when_its_last_handle_or_its_flow_goes) {
  std::vector<number> first(10, 1);
  std::vector<number> second(10, 1);
  data<number> survivor;
  {
    flow flow{with_device(target())};
    flow.task("first", updates(adopt(flow, "first", first))).on(target()).run(scale(2, 1));
    EXPECT_THAT(first, Each(3));
    survivor = adopt(flow, "second", second);
    flow.task("second", updates(survivor)).on(target()).run(scale(2, 2));
  }
  EXPECT_THAT(second, Each(4));
  EXPECT_EQ(survivor.label(), "second");
  flow next{host_only()};
  EXPECT_EQ(adopt(next, "again", second).size(), 10);
}

TEST_P(flow_data, may_be_dropped_while_its_tasks_are_pending) {
  std::vector<number> results(50);
  flow flow{with_device(target(), 4096)};
  const data<number> out = adopt(flow, "out", results);
  const gate start;
  flow.task("slow", writes(out)).run([start](view<number> /*all*/) { start.pass(); });
  for (index_t i = 0; i < 50; ++i) {
    const data<number> temporary = flow.create<number>("temporary", {64});
    flow.task("make", writes(temporary)).run(set_to(i));
    flow.task("change", updates(temporary)).on(target()).run(scale(2, 0));
    flow.task("keep", reads(temporary.slice({63, 64})), updates(out.slice({i, i + 1}))).on(target()).run(copy_numbers);
  }
  start.open();
  flow.wait();
  for (std::size_t i = 0; i < results.size(); ++i) EXPECT_EQ(results[i], 2 * i);
}

TEST_P(flow_data, may_be_held_by_a_body_alone) {
  std::vector<number> values(4, 1);
  flow flow{with_device(target())};
  {
    const gate dropped;
    data<number> x = adopt(flow, "x", values);
    flow.task("slow", updates(x)).run([dropped](view<number> /*all*/) { dropped.pass(); });
    flow.task("holder", updates(x)).on(target()).run([x](queue& on, view<number> all) {
      enqueue_scale(on, all, x.size(), 0);
    });
    x = {};
    dropped.open();
  }
  flow.wait();
  EXPECT_THAT(values, Each(4));
  EXPECT_EQ(adopt(flow, "again", values).size(), 4);
}

TEST_P(flow_data, is_lent_without_waiting_for_other_tasks) {
  std::vector<number> values(4, 1);
  flow flow{with_device(target())};
  const data<number> x = adopt(flow, "x", values);
  const gate lent;
  flow.task("slow", updates(x.slice({0, 2}))).run([lent](view<number> /*half*/) { EXPECT_TRUE(lent.pass()); });
  flow.task("quick", updates(x.slice({2, 4}))).on(target()).run(scale(5, 0));
  {
    const loan<number> half = flow.acquire(updates(x.slice({2, 4})));
    lent.open();
    EXPECT_EQ(half.view()(0), 5);
    half.view()(1) = 7;
    EXPECT_THAT([&] { flow.task("early", reads(x)).run([](view<const number>) {}); },
                fails_with("\"early\"", "on loan"));
    EXPECT_THAT([&] { (void)flow.acquire(reads(x)); }, fails_with("\"x\"", "on loan"));
  }
  flow.task("after", updates(x)).on(target()).run(scale(2, 0));
  flow.wait();
  EXPECT_THAT(values, ElementsAre(2, 2, 10, 14));
}

TEST(flow_data_handles, have_relative_slices_and_absolute_bounds) {
  flow flow{host_only()};
  const data<float, 2> a = flow.create<float, 2>("a", {10, 20}, layout::column_major);
  const data<const float, 2> part = a.slice({2, 8}, {5, 15}).slice({1, 3}, {0, 4});
  EXPECT_EQ(part.bounds(), (box<2>{{{3, 5}, {5, 9}}}));
  EXPECT_EQ(part.bounds().order, layout::column_major);
  EXPECT_EQ(part.extent(1), 4);
}

TEST(flow_data_handles, may_be_empty) {
  flow flow{with_device(make_emulated_device())};
  const data<int, 2> none = flow.adopt("none", view<int, 2>(nullptr, {0, 5}));
  std::atomic<index_t> columns = 0;
  flow.task("empty", updates(none), reads(flow.create<int>("unwritten", {0})))
      .run([&](queue& /*on*/, view<int, 2> all, view<const int> /*nothing*/) { columns = all.extent(1); });
  flow.wait();
  EXPECT_EQ(columns, 5);
}

TEST(created_data, takes_memory_only_where_it_is_used) {
  const device small = make_emulated_device({.memory = 1U << 20U});
  flow flow{with_device(small)};
  const index_t vast = index_t{1} << 33U;
  const data<number> part = flow.create<number>("vast", {vast}).slice({vast - 3, vast});
  flow.task("start", writes(part)).run(set_to(4));
  flow.task("triple", updates(part)).on(small).run(scale(3, 0));
  EXPECT_EQ(flow.acquire(reads(part)).view()(2), 12);
}

TEST(created_data, stays_lent_after_its_flow_has_gone) {
  std::optional<flow> owner{host_only()};
  const data<number> x = owner->create<number>("x", {3});
  owner->task("start", writes(x)).run(set_to(4));
  const loan<const number> lent = owner->acquire(reads(x));
  owner.reset();
  EXPECT_EQ(lent.view()(2), 4);
}

}  // namespace
}  // namespace ferry::test
