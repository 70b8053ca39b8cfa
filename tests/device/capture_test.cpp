#include <gmock/gmock.h>

#include <optional>
#include <random>
#include <set>
#include <thread>

#include <ferry/array/loops/results.hpp>
#include <ferry/device/copy.hpp>
#include <ferry/device/memory.hpp>
#include <ferry/device/program.hpp>

#include "device/capture_kernels.hpp"
#include "device/capture_tracks.hpp"
#include "device/captures.hpp"
#include "device/queue_state.hpp"
#include "support/errors.hpp"

namespace ferry::test {
namespace {

using detail::capture;
using testing::Each;
using testing::ElementsAre;
using numbers_t = array<std::int64_t>;

class captured : public on_each_backend {};
FERRY_TEST_ON(captured, backend::emulated, backend::cuda, backend::hip);

TEST_P(captured, steps_are_called_once_and_run_at_each_launch_on_any_thread) {
  const numbers_t numbers("numbers", target(), {100});
  int calls = 0;
  const auto work =
      capture(target(), chain({scale(numbers.view(), 10, 0), [&](queue&) { ++calls; }, scale(numbers.view(), 1, 7)}))
          .work;
  ASSERT_TRUE(work);
  EXPECT_THAT(values_of(numbers), Each(0));

  const auto launch_twice = [&] {
    queue own{target()};
    work->launch(own);
    work->launch(own);
  };
  std::thread other{launch_twice};
  launch_twice();
  other.join();
  EXPECT_THAT(values_of(numbers), Each(7777));
  EXPECT_EQ(calls, 1);
}

TEST_P(captured, no_steps_are_work_too) { replay(target(), {}, 2); }

TEST_P(captured, copies_and_fills_repeat_and_count_at_each_launch) {
  const array<std::int64_t, 2> grid("grid", target(), {4, 4});
  const numbers_t outside("outside", target(), {4}, {.memory = memory_kind::pinned});
  const auto column = [&](index_t j) { return subview(grid, range{0, 4}, j).view(); };
  const auto before = target().statistics();
  replay(target(),
         chain({[&](queue& on) { fill(on, column(0), 5); }, [&](queue& on) { copy(on, column(1), outside.view()); },
                scale(column(1), 2, 1), [&](queue& on) { copy(on, outside.view(), column(1)); }}),
         3);
  EXPECT_EQ(target().statistics().bytes_in - before.bytes_in, 96U);
  EXPECT_EQ(target().statistics().bytes_out - before.bytes_out, 96U);
  EXPECT_THAT(values_of(outside), Each(7));
  EXPECT_THAT(values_of(subview(grid, 3, range{0, 4})), ElementsAre(5, 7, 0, 0));
}

TEST_P(captured, reductions_on_branches_have_workspaces_of_their_own_that_may_grow) {
  constexpr index_t branches = 12;
  constexpr index_t many = 300000;
  const numbers_t terms("terms", target(), {many});
  const numbers_t sums("sums", target(), {2 * branches});
  std::vector<capture_step> steps{{scale(terms.view(), 1, 1), {}}};
  for (index_t i = 0; i < 2 * branches; ++i) {
    const auto some = terms.view().slice({0, i % 2 == 0 ? 5000 : many});
    const auto sum = sums.view().slice({i, i + 1});
    steps.push_back({[=](queue& on) { enqueue_sum(on, some, sum); }, {i % 2 == 0 ? 0 : steps.size() - 1}});
  }
  replay(target(), steps, 3);
  const std::vector<std::int64_t> found = values_of(sums);
  for (std::size_t i = 0; i < found.size(); ++i) EXPECT_EQ(found[i], 3 * (i % 2 == 0 ? 5000 : many));
}

TEST_P(captured, an_outgrown_workspace_is_not_given_to_anyone_else) {
  std::vector<detail::loop_workspace> taken;
  const auto take = [&](std::size_t bytes) {
    return [&taken, bytes](queue& on) { taken.push_back(detail::workspace_of(on, bytes)); };
  };
  const auto work = capture(target(), chain({take(100), take(100000)})).work;
  ASSERT_TRUE(work);
  queue other{target()};
  EXPECT_NE(detail::workspace_of(other, 100).parts, taken[0].parts);
  for (const auto& each : taken) EXPECT_THAT(values_of(view<unsigned>(each.arrivals, {1})), ElementsAre(0));
}

TEST_P(captured, random_steps_give_the_sequential_result) {
  constexpr std::size_t cells = 50;  // more than there are queues
  std::mt19937 random{5};
  const numbers_t numbers("numbers", target(), {cells});
  const auto cell = [&](std::size_t i) { return numbers.view().slice({i, i + 1}); };
  std::vector<capture_step> steps;
  std::vector<std::pair<std::size_t, std::size_t>> moves;
  for (std::size_t step = 0; step < 200; ++step) {
    const std::size_t to = random() % cells;
    const std::size_t from = random() % cells;
    moves.emplace_back(to, from);
    steps.push_back({[&, step, to, from](queue& on) {
                       copy(on, cell(to), cell(from));
                       enqueue_scale(on, cell(to), 1, static_cast<std::int64_t>(step));
                     },
                     {}});
    for (std::size_t earlier = 0; earlier < step; ++earlier)
      if (moves[earlier].first == to || moves[earlier].first == from || moves[earlier].second == to)
        steps.back().after.push_back(earlier);
  }
  std::vector<std::int64_t> expected(cells);
  for (int launch = 0; launch < 2; ++launch)
    for (std::size_t step = 0; step < moves.size(); ++step)
      expected[moves[step].first] = expected[moves[step].second] + static_cast<std::int64_t>(step);
  replay(target(), steps, 2);
  EXPECT_EQ(values_of(numbers), expected);
}

TEST_P(captured, a_step_that_a_graph_would_not_repeat_is_refused_even_if_it_swallows_the_error) {
  const numbers_t numbers("numbers", target(), {8});
  const view<std::int64_t> all_of = numbers.view();
  std::vector<std::int64_t> pageable(8, -1);
  const view<std::int64_t> outside{std::span{pageable}};
  queue other{target()};
  const event happened = other.record();
  std::optional<buffer> memory{std::in_place, target(), 64};
  std::optional<queue> doomed{std::in_place, target()};
  std::int64_t sum = -1;

  const std::vector<std::pair<const char*, step_function>> refused{
      {"wait", [](queue& on) { on.wait(); }},
      {"idle", [](queue& on) { static_cast<void>(on.idle()); }},
      {"record", [](queue& on) { static_cast<void>(on.record()); }},
      {"wait_for", [&](queue& on) { on.wait_for(happened); }},
      {"outside event", [&](queue&) { happened.wait(); }},
      {"call", [&](queue& on) { on.call([&] { sum = 0; }); }},
      {"check", [&](queue& on) { on.state().checks.emplace_back([&] { sum = 0; }); }},
      {"staged upload", [&](queue& on) { copy(on, all_of, outside); }},
      {"staged download", [&](queue& on) { copy(on, outside, all_of); }},
      {"staged fill", [&](queue& on) { fill(on, outside, 3); }},
      {"temporary", [&](queue& on) { copy(on, all_of.slice({0, 7}), all_of.slice({1, 8})); }},
      {"blocking copy", [&](queue&) { deep_copy(numbers, 9); }},
      {"result", [&](queue& on) { sum = sum_of(on, all_of); }},
      {"allocation", [&](queue&) { static_cast<void>(buffer{target(), 64}); }},
      {"release", [&](queue&) { memory.reset(); }},
      {"trim", [&](queue&) { target().trim(); }},
      {"pin", [&](queue&) { static_cast<void>(pin{target(), pageable.data(), 64}); }},
      {"other queue", [&](queue&) { enqueue_scale(other, all_of, 1, 9); }},
      {"new queue", [&](queue&) { static_cast<void>(queue{target()}); }},
      {"end of a queue", [&](queue&) { doomed.reset(); }},
      {"capture", [&](queue&) { capture(target(), {}); }}};
  for (const auto& each : refused) {
    SCOPED_TRACE(each.first);
    expect_refusal(numbers, [&](queue& on) {
      try {
        each.second(on);
      } catch (const error& found) {
        EXPECT_THAT(found.what(), testing::HasSubstr("captured for replay may not"));
      }
    });
  }
  expect_refusal(numbers, [](queue&) { throw 42; });
  EXPECT_THAT(pageable, Each(-1));
  EXPECT_EQ(sum, -1);
  EXPECT_FALSE(target().lost());
}

TEST_P(captured, other_threads_use_the_device_meanwhile) {
  const numbers_t numbers("numbers", target(), {8});
  const auto work_apart = [&] {
    const numbers_t own("own", target(), {8});
    deep_copy(own, 4);
    EXPECT_THAT(values_of(own), Each(4));
  };
  replay(target(), chain({scale(numbers.view(), 1, 1), [&](queue&) { std::thread{work_apart}.join(); }}), 2);
  EXPECT_THAT(values_of(numbers), Each(2));
}

class captured_on_cuda : public with_cuda {};

TEST_F(captured_on_cuda, a_source_kernel_is_built_and_loaded_within_the_capture) {
  const numbers_t numbers("numbers", gpu(), {8});
  const program text{"FERRY_KERNEL void add_three(FERRY_GLOBAL int64_t* to) { if (ferry_index(0) == 0) *to += 3; }"};
  replay(gpu(), chain({[&](queue& on) { launch(on, text.kernel("add_three"), {1}, numbers.data()); }}), 4);
  EXPECT_EQ(values_of(numbers)[0], 12);
}

TEST(capture, needs_a_device_that_can_and_is_not_lost) {
  EXPECT_FALSE(detail::can_capture(host()));
  const auto refused = capture(host(), chain({[](queue&) { FAIL(); }}));
  EXPECT_FALSE(refused.work);
  EXPECT_EQ(refused.refused, 1U);

  const device faulty = make_emulated_device();
  const auto work = capture(faulty, chain({enqueue_fault})).work;
  queue elsewhere{make_emulated_device()};
  EXPECT_THAT([&] { work->launch(elsewhere); }, fails_with("cannot be launched on"));
  queue own{faulty};
  work->launch(own);
  EXPECT_THROW(own.wait(), device_fault);
  EXPECT_THROW(capture(faulty, {}), device_fault);
}

TEST(capture_tracks, chains_keep_a_track_each_and_a_join_waits_once_for_each_other) {
  constexpr std::size_t chains = 4;
  detail::capture_tracks tracks;
  std::vector<std::size_t> earlier;
  for (std::size_t step = 0; step < 5 * chains; ++step) {
    const auto chosen = tracks.add(step < chains ? std::vector<std::size_t>{} : std::vector{step - chains}, true);
    EXPECT_EQ(chosen.track, step % chains);
    EXPECT_TRUE(chosen.waits.empty());
    earlier.push_back(step);
  }
  EXPECT_THAT(tracks.add(earlier, true).waits, ElementsAre(18, 17, 16));

  std::set<std::size_t> used;
  for (std::size_t branch = 0; branch < chains; ++branch) used.insert(tracks.add(std::vector{5 * chains}, true).track);
  EXPECT_THAT(used, ElementsAre(0, 1, 2, 3));
}

}  // namespace
}  // namespace ferry::test
