// A flow inside an existing code: adopted device memory, and loans to the program's queues.
#include <optional>
#include <stdexcept>
#include <thread>

#include "flow/fixtures.hpp"
#include "support/arrays.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"
#include "support/queue_hold.hpp"

namespace ferry::test {
namespace {

using testing::Each;
using testing::ElementsAre;

using adopted_device_memory = on_each_backend;
FERRY_TEST_ON_ACCELERATORS(adopted_device_memory);

TEST_P(adopted_device_memory, is_used_in_place_and_never_copied) {
  const array<number> values("values", target(), {6});
  count_up(values);
  const device_statistics before = target().statistics();
  flow flow{with_device(target())};
  const data<number> x = flow.adopt(values);
  const number* seen = nullptr;
  flow.task("scale", updates(x.slice({2, 5}))).on(target()).run([&](queue& on, view<number> part) {
    seen = part.data();
    enqueue_scale(on, part, 10, 0);
  });
  flow.wait();
  EXPECT_EQ(x.label(), "values");
  EXPECT_EQ(seen, values.data() + 2);
  EXPECT_EQ(target().statistics().bytes_in, before.bytes_in);
  EXPECT_EQ(target().statistics().bytes_out, before.bytes_out);
  EXPECT_THAT(values_of(values), ElementsAre(0, 1, 20, 30, 40, 5));
}

TEST_P(adopted_device_memory, may_exceed_the_flows_limit_and_stays_while_other_data_is_evicted) {
  constexpr index_t tile = 512;
  const array<number> resident("resident", target(), {8 * tile});
  std::vector<number> streamed(8 * tile, 3);
  flow flow{with_device(target(), tile * sizeof(number))};
  const data<number> to = flow.adopt(resident);
  const data<number> from = adopt(flow, "streamed", streamed);
  const device_statistics before = target().statistics();
  for (index_t i = 0; i < 8 * tile; i += tile)
    flow.task("copy", reads(from.slice({i, i + tile})), writes(to.slice({i, i + tile}))).on(target()).run(copy_numbers);
  flow.task("scale", updates(to)).on(target()).run(scale(2, 1));
  flow.wait();
  EXPECT_EQ(target().statistics().evictions - before.evictions, 7U);
  EXPECT_EQ(target().statistics().bytes_out, before.bytes_out);
  EXPECT_THAT(values_of(resident), Each(7));
}

TEST_P(adopted_device_memory, gets_what_host_tasks_wrote_and_gives_them_what_the_program_queued) {
  const array<number> values("values", target(), {3});
  queue own{target()};
  flow flow{with_device(target())};
  const data<number> x = flow.adopt(values);
  for (const number round : {1, 2}) {
    flow.wait();
    enqueue_delay(own);
    fill(own, values.view(), round);
    flow.task("add", updates(x.slice({1, 2}))).run([](view<number> middle) { middle(0) += 10; });
    flow.wait();
    EXPECT_THAT(values_of(values), ElementsAre(round, round + 10, round));
  }
}

TEST_P(adopted_device_memory, is_kept_alive_if_it_is_an_array) {
  flow flow{with_device(target())};
  const data<number> x = flow.adopt(array<number>("temporary", target(), {4}));
  const array<number> newer("newer", target(), {4});
  flow.task("set", updates(x)).on(target()).run(scale(1, 9));
  EXPECT_THAT(values_of(flow.acquire(reads(x)).view()), Each(9));
  EXPECT_THAT(values_of(newer), Each(0));
}

TEST_P(adopted_device_memory, is_not_overwritten_by_what_a_failed_host_task_left) {
  const array<number> values("values", target(), {2});
  count_up(values, 1);
  flow flow{with_device(target())};
  flow.task("fail", updates(flow.adopt(values))).run([](view<number> x) {
    x(0) = -1;
    throw std::logic_error{"planned"};
  });
  EXPECT_THROW(flow.wait(), std::logic_error);
  EXPECT_THAT(values_of(values), ElementsAre(1, 2));
}

TEST_P(adopted_device_memory, gets_all_that_the_host_writes_to_a_loan_even_after_a_wait) {
  const array<number> values("values", target(), {3});
  flow flow{with_device(target())};
  const data<number> x = flow.adopt(values);
  flow.task("set", writes(x)).run(set_to(7));
  loan<number> lent = flow.acquire(updates(x.slice({0, 2})));
  lent.view()(0) = 1;
  flow.wait();
  EXPECT_EQ(values_of(values)[2], 7);
  lent.view()(1) = 2;
  lent.release();
  flow.wait();
  EXPECT_THAT(values_of(values), ElementsAre(1, 2, 7));
}

TEST_P(adopted_device_memory, is_not_copied_again_under_a_loan_that_reads_it_but_is_after_the_loan) {
  const array<number> values("values", target(), {3});
  flow flow{with_device(target())};
  const data<number> x = flow.adopt(values);
  loan<const number> lent = flow.acquire(reads(x));
  flow.wait();
  const device_statistics before = target().statistics();
  EXPECT_EQ(flow.acquire(reads(x)).view()(0), 0);
  EXPECT_EQ(target().statistics().bytes_out, before.bytes_out);
  flow.wait();
  lent.release();
  deep_copy(values, 4);
  EXPECT_EQ(flow.acquire(reads(x)).view()(0), 4);
}

TEST_P(adopted_device_memory, is_refused_twice_or_by_a_flow_without_its_device) {
  const array<number> values("values", target(), {4});
  EXPECT_THAT([&] { (void)flow{host_only()}.adopt(values); }, fails_with("\"values\"", target().name(), "not use"));
  flow flow{with_device(target())};
  const data<number> first = flow.adopt("first", values.slice({0, 3}));
  EXPECT_THAT([&] { (void)flow.adopt("second", values.slice({2, 4})); }, fails_with("\"first\"", "\"second\""));
}

using adopted_unified_memory = on_each_backend;
FERRY_TEST_ON(adopted_unified_memory, backend::emulated, FERRY_KERNEL_BACKENDS);

TEST_P(adopted_unified_memory, that_is_shared_is_used_in_place_by_the_host_too) {
  const array<number> values("values", target(), {2}, {.memory = memory_kind::shared});
  flow flow{with_device(target())};
  const data<number> x = flow.adopt(values);
  flow.task("device", updates(x)).on(target()).run([](queue& on, view<number> all) {
    enqueue_delay(on);
    enqueue_scale(on, all, 1, 4);
  });
  flow.task("host", updates(x)).run([&](view<number> /*all*/) { ++values(0); });
  flow.task("device", updates(x)).on(target()).run(scale(10, 0));
  const loan<number> lent = flow.acquire(updates(x));
  EXPECT_EQ(lent.view().data(), values.data());
  EXPECT_THAT(as_span(values), ElementsAre(50, 40));
}

using adopted_own_memory = on_each_backend;
FERRY_TEST_ON(adopted_own_memory, backend::emulated, backend::cuda, backend::hip);

TEST_P(adopted_own_memory, stays_pinned_until_the_adoption_ends) {
  std::vector<number> values(64, 1);
  flow flow{with_device(target())};
  std::optional<pin> pinned{std::in_place, target(), values.data(), values.size() * sizeof(number)};
  data<number> x = flow.adopt("x", values);
  pinned.reset();
  EXPECT_EQ(location_of(values.data()).kind, memory_kind::pinned);
  flow.task("scale", updates(x)).on(target()).run(scale(3, 0));
  x = {};
  EXPECT_EQ(location_of(values.data()).device, host());
  EXPECT_THAT(values, Each(3));
}

using queue_loans = on_each_backend;
FERRY_TEST_ON_ACCELERATORS(queue_loans);

TEST_P(queue_loans, are_ordered_among_tasks_without_blocking_the_caller) {
  const array<number> values("values", target(), {4});
  queue own{target()};
  queue outside{target()};
  enqueue_scale(own, values.view(), 0, 1);
  flow flow{with_device(target())};
  const data<number> x = flow.adopt(values);

  const queue_hold hold{outside};
  const event opened = outside.record();
  flow.task("late", updates(x)).on(target()).run([&](queue& on, view<number> all) {
    on.wait_for(opened);
    enqueue_scale(on, all, 10, 2);
  });
  loan<number> lent = flow.acquire(updates(x), own);
  enqueue_scale(own, lent.view(), 10, 3);
  lent.release();
  flow.task("after", updates(x)).on(target()).run(scale(10, 4));
  EXPECT_FALSE(opened.done());
  EXPECT_FALSE(own.idle());

  hold.release();
  flow.wait();
  EXPECT_THAT(values_of(values), Each(1234));
}

TEST_P(queue_loans, hold_a_later_writer_back_until_the_queue_has_read) {
  std::vector<number> values(4, 1);
  const array<number> seen("seen", target(), {4});
  queue own{target()};
  flow flow{with_device(target())};
  const data<number> x = adopt(flow, "x", values);
  {
    const loan<const number> lent = flow.acquire(reads(x), own);
    enqueue_delay(own);
    copy(own, seen.view(), lent.view());
  }
  flow.task("overwrite", writes(x)).on(target()).run(scale(0, 2));
  flow.wait();
  EXPECT_THAT(values_of(seen), Each(1));
  EXPECT_THAT(values, Each(2));
}

TEST_P(queue_loans, are_never_evicted_and_say_so_when_they_leave_no_room) {
  std::vector<number> values(1024, 1);
  queue own{target()};
  flow flow{with_device(target(), 4096)};
  const data<number> x = adopt(flow, "x", values);
  const auto other_half = [&] { flow.task("other", updates(x.slice({512, 1024}))).on(target()).run(scale(1, 1)); };
  loan<number> lent = flow.acquire(updates(x.slice({0, 512})), own);
  EXPECT_THAT(other_half, fails_with<out_of_memory>("\"other\"", "loans keep 4 KiB"));
  enqueue_scale(own, lent.view(), 2, 0);
  lent.release();
  other_half();
  flow.wait();
  EXPECT_THAT(values, Each(2));
}

TEST_P(queue_loans, for_writing_get_no_old_bytes_from_the_smaller_instances_that_they_replace) {
  std::vector<number> values(4, 1);
  queue own{target()};
  flow flow{with_device(target())};
  const data<number> x = adopt(flow, "x", values);
  flow.task("slow", updates(x.slice({1, 3}))).on(target()).run([](queue& on, view<number>) { enqueue_delay(on); });
  fill(own, flow.acquire(writes(x), own).view(), 2);
  flow.wait();
  EXPECT_THAT(values, Each(2));
}

TEST_P(queue_loans, hold_up_no_task_on_other_data_once_released) {
  const array<number> values("values", target(), {9});
  queue own{target()};
  enqueue_scale(own, values.view(), 1, 0);
  flow flow{with_device(target())};
  const data<number> x = flow.adopt(values);
  const queue_hold hold{own};
  for (index_t i = 0; i < 8; ++i) flow.acquire(updates(x.slice({i, i + 1})), own).release();
  flow.task("other", updates(x.slice({8, 9}))).on(target()).run(scale(1, 5));
  EXPECT_EQ(flow.acquire(reads(x.slice({8, 9}))).view()(0), 5);
  EXPECT_FALSE(own.idle());
}

TEST_P(queue_loans, are_released_without_blocking_while_another_thread_waits) {
  std::vector<number> values(2, 1);
  queue own{target()};
  flow flow{with_device(target())};
  const data<number> x = flow.adopt("x", values);
  loan<number> lent = flow.acquire(updates(x.slice({0, 1})), own);
  enqueue_scale(own, lent.view(), 2, 0);
  const gate released;
  flow.task("held", writes(x.slice({1, 2}))).run([&](view<number> last) { last(0) = released.pass() ? 2 : 0; });
  const std::jthread waiter{[&] { flow.wait_for_tasks(); }};
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
  lent.release();
  released.open();
  EXPECT_THAT(values_of(flow.acquire(reads(x)).view()), Each(2));
}

TEST_P(queue_loans, outlast_their_queue_and_their_flow) {
  std::vector<number> values(4, 1);
  std::optional<loan<number>> lent;
  {
    flow flow{with_device(target())};
    queue own{target()};
    lent = flow.acquire(updates(adopt(flow, "x", values)), own);
    enqueue_delay(own);
    enqueue_scale(own, lent->view(), 5, 0);
  }
  EXPECT_THAT(values, Each(5));
  EXPECT_EQ(lent->view().size(), 0);
}

TEST_P(queue_loans, are_refused_for_conflicts_other_devices_and_spoiled_data) {
  std::vector<number> values(4, 1);
  queue own{target()};
  queue elsewhere{make_emulated_device()};
  flow flow{with_device(target())};
  const data<number> x = adopt(flow, "x", values);
  EXPECT_THAT([&] { (void)flow.acquire(reads(x), elsewhere); }, fails_with("\"x\"", "does not use"));
  {
    const loan<const number> lent = flow.acquire(reads(x), own);
    EXPECT_THAT([&] { flow.task("write", writes(x)).run(set_to(0)); }, fails_with("\"write\"", "on loan"));
  }
  flow.task("fail", updates(x)).on(target()).run([](queue&, view<number>) { throw std::logic_error{"planned"}; });
  EXPECT_THROW((void)flow.acquire(reads(x), own), std::logic_error);
  fill(own, flow.acquire(writes(x), own).view(), 6);
  flow.wait();
  EXPECT_THAT(values, Each(6));
}

}  // namespace
}  // namespace ferry::test
