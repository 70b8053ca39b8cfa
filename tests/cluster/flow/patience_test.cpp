// Ranks that wait for one which may never come: after an exception, or at a call that it has left out.
#include <chrono>
#include <thread>

#include <ferry/cluster.hpp>

#include "cluster/flow/on_ranks.hpp"
#include "support/scoped_setting.hpp"

namespace ferry::test {
namespace {

void wait_outside_the_flow(const rank_set& ranks) {
  queue on{host()};
  number never = 0;
  cluster::channel{ranks, 0}.receive(on, view<number>(&never, {1}));
}

void throw_alike_and_catch(flow& flow) {
  std::vector<number> values(4);
  try {
    const data<number> x = flow.adopt("x", values);
    flow.task("set", writes(x)).on_rank(1).run(set_to(1));
    throw std::domain_error{"alike"};
  } catch (const std::domain_error&) {
    EXPECT_THAT(values, testing::Each(1));
  }
}

TEST(a_lone_exception, leaves_the_flow_although_other_ranks_wait_outside_it) {
  const scoped_setting patience{"FERRY_MPI_PATIENCE", "0"};
  for (const int count : {2, 3}) {
    for (const bool adopts : {false, true}) {
      const auto program = [&](const rank_set& ranks) {
        std::vector<number> values(4);
        flow flow{ranks, host_only()};
        const data<number> x = adopts ? flow.adopt("x", values) : flow.create<number>("x", {4});
        flow.task("set", writes(x)).on_rank(1).run(set_to(1));
        if (ranks.rank() != 1) throw std::range_error{"early"};
        wait_outside_the_flow(ranks);
      };
      EXPECT_THROW(cluster::run_thread_ranks(count, program), std::range_error);
    }
  }
}

TEST(a_lone_exception, leaves_a_flow_that_another_rank_has_not_made) {
  const scoped_setting patience{"FERRY_MPI_PATIENCE", "0"};
  const auto program = [](const rank_set& ranks) {
    if (ranks.rank() == 1) return wait_outside_the_flow(ranks);
    const flow flow{ranks, host_only()};
    throw std::range_error{"early"};
  };
  EXPECT_THROW(cluster::run_thread_ranks(2, program), std::range_error);
}

TEST(a_lone_exception, leaves_the_flow_after_one_that_all_ranks_have_caught) {
  const scoped_setting patience{"FERRY_MPI_PATIENCE", "1"};
  const auto program = [](const rank_set& ranks) {
    flow flow{ranks, host_only()};
    throw_alike_and_catch(flow);
    if (ranks.rank() == 0) throw std::range_error{"alone"};
    wait_outside_the_flow(ranks);
  };
  EXPECT_THROW(cluster::run_thread_ranks(2, program), std::range_error);
}

TEST(an_exception_on_all_ranks, spares_the_flow_however_long_their_tasks_take) {
  const scoped_setting patience{"FERRY_MPI_PATIENCE", "1"};
  cluster::run_thread_ranks(2, [](const rank_set& ranks) {
    std::vector<number> inputs(4), outputs(4);
    flow flow{ranks, host_only()};
    try {
      // Rank 0 waits at the end of x, and rank 1 goes ahead to wait for it at the end of y.
      const data<number> y = flow.adopt("y", outputs), x = flow.adopt("x", inputs);
      flow.task("long", reads(x), writes(y)).on_rank(0).run([](view<const number> /*all*/, view<number> to) {
        std::this_thread::sleep_for(std::chrono::milliseconds{1500});
        set_to(7)(to);
      });
      throw std::domain_error{"alike"};
    } catch (const std::domain_error&) {
      EXPECT_THAT(outputs, testing::Each(7));
    }
    EXPECT_NO_THROW(flow.wait());
  });
}

TEST(a_rank_that_lags, is_named_once_with_the_call_and_may_still_come) {
  const scoped_setting patience{"FERRY_MPI_PATIENCE", "1"};
  testing::internal::CaptureStderr();
  cluster::run_thread_ranks(2, [](const rank_set& ranks) {
    flow flow{ranks, host_only()};
    const data<number> x = flow.create<number>("x", {4});
    flow.task("set", writes(x)).on_rank(1).run(set_to(3));
    flow.wait();
    if (ranks.rank() == 1) std::this_thread::sleep_for(std::chrono::milliseconds{2500});
    EXPECT_EQ(flow.fetch(x).get()(0), 3);
  });
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              testing::MatchesRegex("ferry: rank 0 has come to [^\n]*fetch[^\n]*, and rank 1 has not in [^\n]*\n"));
}

}  // namespace
}  // namespace ferry::test
