#include <algorithm>
#include <cmath>
#include <numeric>

#include "array/loop_fixture.hpp"

namespace ferry::test {

/// Each team reverses its row twice over and once more, so that every step reads what other members wrote.
void reverse_rows(queue& on, view<int, 2> rows, int members) {
  const index_t length = rows.extent(1);
  teams space{rows.extent(0), members};
  const scratch<char> padding = space.scratch<char>({3});
  const scratch<int, 2> copies = space.scratch<int, 2>({2, length});
  parallel_for(on, "reverse", space, [=] FERRY_KERNEL(const team& own) {
    const view<int, 2> copy = own[copies];
    own.for_each(length, [&](index_t k) { copy(0, k) = rows(own.index(), length - 1 - k); });
    own.for_each(3, [&](index_t k) { own[padding](k) = 'x'; });
    own.barrier();
    own.for_each(length, [&](index_t k) { copy(1, k) = copy(0, length - 1 - k); });
    own.barrier();
    own.for_each(length, [&](index_t k) { rows(own.index(), k) = copy(1, length - 1 - k); });
  });
}

/// Every member needs both results.
void centre_rows(queue& on, view<int, 2> rows, int members) {
  parallel_for(on, "centre", teams{rows.extent(0), members}, [=] FERRY_KERNEL(const team& own) {
    const view<int> row = subview(rows, own.index(), full_extent);
    int total = 0;
    int least = 0;
    own.reduce(row.size(), [&](index_t k, int& part) { part += row(k); }, total);
    own.reduce(range{1, row.size()}, [&](index_t k, int& part) { part = minimum(part, row(k)); }, least, minimum);
    own.for_each(row.size(), [&](index_t k) { row(k) += total - least; });
  });
}

int greatest_row_total(queue& on, view<const int, 2> rows) {
  const auto row_total = [=] FERRY_KERNEL(const team& own) {
    int total = 0;
    own.reduce(rows.extent(1), [&](index_t k, int& part) { part += rows(own.index(), k); }, total);
    return total;
  };
  int greatest = 0;
  parallel_reduce(on, "greatest", teams{rows.extent(0)}, row_total, greatest, maximum);
  return greatest;
}

void count_calls(queue& on, index_t count, view<index_t> calls) {
  parallel_for(on, "calls", teams{count}, [=] FERRY_KERNEL(const team& own) {
    own.once([&] { atomic_add(calls(0), own.count()); });
    own.for_each(range{-2, 3}, [&](index_t /*outer*/) {
      own.for_each(7, [&](index_t /*inner*/) { atomic_add(calls(1), 1); });
      index_t inner_total = 0;
      own.reduce(4, [](index_t k, index_t& part) { part += k; }, inner_total);
      atomic_add(calls(2), inner_total);
    });
  });
}

void read_fresh_scratch(queue& on, const teams& space, scratch<double> unwritten, view<double> to) {
  parallel_for(on, "fresh", space, [=] FERRY_KERNEL(const team& own) {
    own.once([&] { to(own.index()) = own[unwritten](0); });
    own.once([&] { own[unwritten](0) = 1; });
  });
}

void wait_in_inner_loop(queue& on) {
  parallel_for(on, "stuck", teams{1},
               [] FERRY_KERNEL(const team& own) { own.for_each(3, [&](index_t /*k*/) { own.barrier(); }); });
}

namespace {

using team_loops = on_each_backend;
FERRY_TEST_WHERE_KERNELS_RUN(team_loops);

/// Compares a loop over the rows of a random matrix with a function that does the same to one row.
template <class Change>
void check_rows(const device& target, void (*loop)(queue&, view<int, 2>, int), index_t length, int members,
                Change change) {
  constexpr index_t count = 37;
  dice roll{1};
  std::vector<int> expected = random_whole_numbers<int>(roll, count * length, -1000, 1000);
  const array<int> found = array_of(target, expected);
  queue on{target};
  loop(on, view<int, 2>(found.data(), {count, length}), members);
  for (index_t i = 0; i < count; ++i) change(std::span{expected.data() + i * length, static_cast<std::size_t>(length)});
  EXPECT_TRUE(values_of(found) == expected) << length << " elements, " << members << " members";
}

TEST_P(team_loops, share_scratch_memory_across_barriers) {
  for (const int members : {1, 100, 256, 5000})
    for (const index_t length : {1, 255, 1500})
      check_rows(target(), reverse_rows, length, members, std::ranges::reverse);
}

TEST_P(team_loops, take_more_scratch_memory_than_a_gpu_gives_unasked) {
  check_rows(target(), reverse_rows, 7500, 256, std::ranges::reverse);
}

TEST_P(team_loops, give_every_member_the_result_of_an_inner_reduction) {
  const auto centre = [](std::span<int> row) {
    const int shift = std::accumulate(row.begin(), row.end(), 0) - std::ranges::min(row.subspan(1));
    for (int& each : row) each += shift;
  };
  for (const int members : {1, 100, 1024})
    for (const index_t length : {2, 255, 1500}) check_rows(target(), centre_rows, length, members, centre);
}

TEST_P(team_loops, make_each_inner_call_once_also_when_nested) {
  const array<index_t> calls("calls", target(), {3});
  queue on{target()};
  for (const index_t count : {11, 0, -1}) count_calls(on, count, calls.view());
  EXPECT_THAT(values_of(calls), testing::ElementsAre(11 * 11, 11 * 5 * 7, 11 * 5 * 6));
}

TEST_P(team_loops, refuse_shapes_that_cannot_run) {
  queue on{target()};
  const auto reverse = [&](index_t length, int members) {
    reverse_rows(on, view<int, 2>(nullptr, {1, length}), members);
  };
  EXPECT_THAT([&] { reverse(1, 0); }, fails_with("\"reverse\"", "0 members"));
  EXPECT_THAT([&] { reverse(GetParam() > backend::emulated ? 1 << 20 : 1 << 30, 32); },
              fails_with<out_of_memory>("\"reverse\"", "of scratch memory for each team"));
  EXPECT_THAT([] { return teams{1}.scratch<int>({-1}); }, fails_with("scratch memory of -1 elements"));
  EXPECT_THAT([] { return teams{1}.scratch<int>({INT64_MAX}); }, fails_with("scratch memory"));
}

TEST(team_loops_on_cpus, read_nan_from_unwritten_scratch_memory_when_emulated) {
  const device emulated = make_emulated_device();
  const array<double> found("found", emulated, {100});
  teams space{100};
  const scratch<double> unwritten = space.scratch<double>({1});
  queue on{emulated};
  read_fresh_scratch(on, space, unwritten, found.view());
  EXPECT_THAT(values_of(found), testing::Each(testing::IsNan()));
}

TEST(team_loops_on_cpus, report_misuse_that_would_hang_or_corrupt_a_gpu) {
  queue on{host()};
  EXPECT_THAT([&] { wait_in_inner_loop(on); }, fails_with("\"stuck\"", "barrier within an inner loop"));
  const scratch<double> foreign = teams{1}.scratch<double>({1});
  EXPECT_THAT([&] { read_fresh_scratch(on, teams{1}, foreign, {}); }, fails_with("\"fresh\"", "not of its own"));
}

TEST_P(team_loops, reduce_the_terms_that_they_return) {
  const array<int, 2> rows("rows", target(), {70, 300});
  count_up(rows);
  queue on{target()};
  EXPECT_EQ(greatest_row_total(on, rows.view()), 300 * 69 * 300 + 299 * 300 / 2);
  EXPECT_EQ(greatest_row_total(on, rows.view().slice({0, 0}, {0, 1})), INT32_MIN);
}

}  // namespace
}  // namespace ferry::test
