// Which place gets which part of a loop.
#include <numeric>

#include "flow/fixtures.hpp"
#include "flow/loops/piece_log.hpp"
#include "support/backends.hpp"
#include "support/dice.hpp"
#include "support/errors.hpp"
#include "support/gate.hpp"

namespace ferry::test {
namespace {

constexpr index_t many = 100'000;

struct add_index {
  void operator()(index_t i, global_view<number> x) const { x(i) += i; }
};

class a_loop : public testing::Test {
 protected:
  /// Runs add_index over all of `values`, and checks the result.
  template <class Configure>
  void expect_right_sums(const flow_options& options, Configure configure) {
    std::ranges::fill(values, 1);
    flow own{options};
    configure(own.task("add", updates(adopt(own, "x", values)))).for_each(many, add_index{});
    own.wait();
    std::vector<number> expected(many);
    std::iota(expected.begin(), expected.end(), 1);
    EXPECT_TRUE(values == expected);
  }
  void expect_right_sums(const flow_options& options) { expect_right_sums(options, std::identity{}); }

  template <class Builder, class Space>
  void log_pieces(const Builder& loop, Space space) {
    log.clear();
    loop.for_each_piece(space, log.callback());
    tasks.wait_for_tasks();
  }

  std::vector<device> two = new_devices(2);
  std::vector<number> values = std::vector<number>(many);
  piece_log log;
  flow tasks{{.devices = two, .workers = 2}};
};

TEST_F(a_loop, gives_each_accelerator_one_piece_and_the_host_none) {
  log_pieces(tasks.task("log", updates(adopt(tasks, "x", values))), many);
  EXPECT_EQ(log.pieces(), 2);
  EXPECT_NEAR(static_cast<double>(log.indices_on(two[0])), many / 2.0, many / 200.0);
  EXPECT_EQ(log.indices_on(two[0]) + log.indices_on(two[1]), many);
}

TEST_F(a_loop, over_a_part_of_an_array_uses_all_accelerators) {
  log_pieces(tasks.task("log", updates(adopt(tasks, "x", values))), range{0, 40'000});
  EXPECT_NEAR(static_cast<double>(log.indices_on(two[1])), 20'000, 200);
}

TEST_F(a_loop, is_not_split_if_it_is_small_for_its_grain) {
  log_pieces(tasks.task("log"), 1000);
  EXPECT_EQ(log.pieces(), 1);
  log_pieces(tasks.task("log").grain(500), 1000);
  EXPECT_EQ(log.pieces(), 2);
}

TEST_F(a_loop, gives_the_host_its_percentage) {
  const data<number> x = adopt(tasks, "x", values);
  for (const range space : {range{0, many}, range{100, 1100}}) {
    for (const index_t percent : {0, 1, 30, 99, 100}) {
      log_pieces(tasks.task("log", updates(x)).host_percent(static_cast<double>(percent)), space);
      EXPECT_EQ(log.indices_on(host()), space.size() * percent / 100);
      EXPECT_EQ(log.indices_on(two[0]) + log.indices_on(two[1]), space.size() * (100 - percent) / 100);
    }
  }
}

TEST_F(a_loop, calls_its_callback_on_several_workers_at_once) {
  const gate first_started;
  const gate last_started;
  tasks.task("meet").host_percent(100).for_each_piece(2 * 8192, [&](queue& /*on*/, box<1> piece) {
    (piece[0].begin == 0 ? first_started : last_started).open();
    EXPECT_TRUE((piece[0].begin == 0 ? last_started : first_started).pass());
  });
  tasks.wait();
}

TEST_F(a_loop, stays_within_the_devices_that_it_names) {
  log_pieces(tasks.task("log").on(two[1]), many);
  EXPECT_EQ(log.indices_on(two[1]), many);
  log_pieces(tasks.task("log").on(host()), many);
  EXPECT_EQ(log.indices_on(host()), many);
}

TEST_F(a_loop, goes_where_an_earlier_task_left_its_data) {
  const data<number> x = adopt(tasks, "x", values);
  tasks.task("first half", updates(x.slice({0, many / 2}))).on(two[1]).run(scale(1, 1));
  tasks.task("second half", updates(x.slice({many / 2, many}))).on(two[1]).run(scale(1, 1));
  log_pieces(tasks.task("log", updates(x)), many);
  EXPECT_EQ(log.pieces(), 1);
  EXPECT_EQ(log.indices_on(two[1]), many);
}

TEST_F(a_loop, works_in_place_on_adopted_memory_of_a_device) {
  const data<number> x = tasks.adopt(array<number>("x", two[1], {many}));
  const data<number> total = tasks.create<number>("total", {1});
  tasks.task("add", updates(x)).for_each(many, add_index{});
  tasks.task("sum", reads(x, halo{0}), reduces(total, sum, replacing))
      .for_each(many, [](index_t i, global_view<const number> all, number& part) { part += all(i); });
  EXPECT_EQ(tasks.acquire(reads(total)).view()(0), many * (many - 1) / 2);
  EXPECT_EQ(two[0].statistics().tasks, 0U);
  EXPECT_EQ(two[1].statistics().bytes_out, sizeof(number));
}

TEST_F(a_loop, streams_data_that_exceeds_the_limit) {
  expect_right_sums({.devices = std::vector{two[0]}, .device_memory = 64 << 10});
  EXPECT_EQ(two[0].statistics().bytes_in, many * sizeof(number));
  EXPECT_GT(two[0].statistics().evictions, 0U);
}

TEST_F(a_loop, leaves_to_the_host_what_no_device_has_room_for) {
  flow small{with_device(two[0], 4096)};
  const auto loop = [&, x = adopt(small, "x", values)] { return small.task("all", reads(x)); };
  loop().for_each_piece(many, log.callback());
  EXPECT_THAT([&] { loop().on(two[0]).for_each_piece(many, log.callback()); },
              fails_with<out_of_memory>("one index of loop \"all\"", "4 KiB", "halo"));
  small.wait();
  EXPECT_EQ(log.indices_on(host()), many);
  EXPECT_EQ(log.indices_on(two[0]), 0);
}

TEST_F(a_loop, runs_on_the_host_if_others_hold_the_device) {
  const device crowded = make_emulated_device({.memory = 1 << 20});
  const buffer held{crowded, crowded.memory_limit() / 4096 * 4096};
  expect_right_sums(with_device(crowded));
}

TEST_F(a_loop, runs_on_the_host_without_devices_whatever_its_share) {
  expect_right_sums(host_only(), [](auto loop) { return loop.host_percent(0); });
  expect_right_sums(host_only(), [](auto loop) { return loop.share_by_speed(); });
}

TEST_F(a_loop, avoids_a_lost_device_even_in_a_replay) {
  const device doomed = make_emulated_device();
  flow own{with_device(doomed)};
  const data<number> x = adopt(own, "x", values);
  const auto add = [&] { own.task("add", updates(x)).for_each(many, add_index{}); };
  const recording kept = own.record(add);

  queue direct{doomed};
  parallel_for(direct, "fault", 1, [](index_t /*i*/) { throw error{"a fault"}; });
  EXPECT_THROW(direct.wait(), device_fault);
  add();
  own.replay(kept);
  own.wait();
  EXPECT_EQ(values.back(), 2 * (many - 1));
}

TEST_F(a_loop, goes_to_the_other_device_that_it_names_if_one_is_lost_before_a_replay) {
  const std::vector both{make_emulated_device(), make_emulated_device()};
  flow own{{.devices = both}};
  const data<number> x = adopt(own, "x", values);
  const recording kept = own.record([&] { own.task("add", updates(x)).on(both).for_each(many, add_index{}); });

  queue direct{both[0]};
  parallel_for(direct, "fault", 1, [](index_t /*i*/) { throw error{"a fault"}; });
  EXPECT_THROW(direct.wait(), device_fault);
  own.replay(kept);
  own.wait();
  EXPECT_EQ(values[1], 1);
  EXPECT_EQ(values.back(), many - 1);
}

TEST_F(a_loop, is_refused_at_any_replay_if_its_input_is_unwritten) {
  flow own{host_only()};
  const data<number> x = own.create<number>("x", {many});
  const recording kept = own.record([&] { own.task("add", updates(x)).for_each(many, add_index{}); });
  for (int round = 0; round < 3; ++round) {
    EXPECT_THAT([&] { own.replay(kept); }, fails_with("\"add\"", "none of which has been written"));
    own.task("start", writes(x)).run(set_to(0));
    own.replay(kept);
    own.discard(x);
  }
}

#if defined(FERRY_TEST_OPENCL)
TEST_F(a_loop, gives_a_device_that_runs_no_kernels_only_callbacks_that_name_it) {
  const device foreign = opencl_devices().back();
  expect_right_sums(with_device(foreign));

  flow own{with_device(foreign)};
  const data<number> x = adopt(own, "x", values);
  const data<number> y = own.create<number>("y", {many});
  EXPECT_THAT([&] { own.task("add", updates(x)).on(foreign).for_each(many, add_index{}); },
              fails_with("loop \"add\"", "kernels cannot run", "for_each_piece"));
  const auto rotate = [&](queue& on, box<1> piece, global_view<const number> from, global_view<number> to) {
    EXPECT_EQ(on.device(), foreign);
    copy(on, to.local(piece), from.local({{{piece[0].begin - 1, piece[0].end - 1}}}));
  };
  own.task("rotate", reads(x, halo{1}.periodic()), writes(y)).on(foreign).for_each_piece(many, rotate);
  const loan<const number> rotated = own.acquire(reads(y));
  EXPECT_EQ(rotated.view()(0), many);
  EXPECT_EQ(rotated.view()(many - 1), many - 1);
}
#endif

TEST_F(a_loop, stops_changing_its_measured_shares) {
  const data<number> x = adopt(tasks, "x", values);
  const auto add = [&](int times) {
    for (int i = 0; i < times; ++i) {
      tasks.task("add", updates(x)).share_by_speed().for_each(many, add_index{});
      tasks.wait_for_tasks();
    }
    return two[0].statistics().bytes_in + two[1].statistics().bytes_in + host().statistics().bytes_in;
  };
  const std::uint64_t moved_while_measuring = add(30);
  EXPECT_EQ(add(10), moved_while_measuring);
  tasks.wait();
  for (index_t i = 0; i < many; ++i) ASSERT_EQ(values[static_cast<std::size_t>(i)], 40 * i);
}

TEST_F(a_loop, replaces_with_the_identity_if_its_space_is_empty) {
  std::vector<number> results{5, 6};
  const data<number> both = adopt(tasks, "results", results);
  tasks.task("none", reduces(both.slice({0, 1}), sum), reduces(both.slice({1, 2}), minimum, replacing))
      .for_each(range{9, 3}, [](index_t /*i*/, number& total, number& least) { total = least = -1; });
  tasks.wait();
  EXPECT_EQ(results, (std::vector<number>{5, INT64_MAX}));
}

TEST_F(a_loop, gives_each_piece_its_own_scratch_and_all_of_an_atomic_access) {
  std::vector<number> counts(2);
  const auto count = [](queue& on, box<1> piece, global_view<number> bins, global_view<number> own) {
    fill(on, own.local(), 1);
    parallel_for(on, "count", piece, [=](index_t i) { atomic_add(bins(i % 2), own(i % 3)); });
  };
  tasks.task("count", updates_concurrently(adopt(tasks, "counts", counts)), task_scratch<number>({3}))
      .host_percent(50)
      .for_each_piece(many, count);
  tasks.wait();
  EXPECT_EQ(counts, std::vector<number>(2, many / 2));
}

TEST_F(a_loop, reduces_to_the_same_bits_on_any_workers_and_wherever_its_data_was) {
  dice roll{1};
  std::vector<double> terms(many);
  for (double& each : terms) each = roll.real() * std::exp(20 * roll.real());
  const auto sums = [&](int workers, const device& holder) {
    std::vector<double> totals(2);
    flow own{{.devices = two, .workers = workers}};
    const data<double> x = own.adopt("x", terms);
    const data<double> into = own.adopt("totals", totals);
    const auto loop = [&](index_t which) {
      return own.task("sum", reads(x, halo{0}), reduces(into.slice({which, which + 1}), sum))
          .host_percent(40)
          .grain(500);
    };
    own.task("touch", updates(x)).on(holder).run([](queue& /*on*/, view<double> /*all*/) {});
    loop(0).for_each(many, [](index_t i, global_view<const double> all, double& part) { part += all(i); });
    loop(1).for_each_piece(many, [](queue& on, box<1> piece, global_view<const double> all, global_view<double> part) {
      parallel_reduce(on, "sum", piece, [=](index_t i, double& total) { total += all(i); }, part.local());
    });
    own.wait();
    return totals;
  };
  const std::vector<double> first = sums(1, host());
  const auto exact = static_cast<double>(std::accumulate(terms.begin(), terms.end(), 0.0L));
  for (const double each : first) EXPECT_NEAR(each, exact, 1e-11 * std::abs(exact));
  EXPECT_EQ(sums(3, two[0]), first);
  EXPECT_EQ(sums(7, two[1]), first);
}

}  // namespace
}  // namespace ferry::test
