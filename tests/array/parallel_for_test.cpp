#include <thread>

#include "array/loop_fixture.hpp"
#include "support/pinned.hpp"

namespace ferry::test {

template <int N>
constexpr index_t radix = N <= 4 ? 1000 : 10;

/// Adds to each element a number that tells its indices apart.
template <int N>
struct add_position {
  view<index_t, N> to;

  template <class... Index>
  FERRY_KERNEL void operator()(Index... index) const {
    index_t position = 1;
    ((position = position * radix<N> + index), ...);
    to(index...) += position;
  }
};

/// Leaves out the first index of each dimension.
template <int N>
void check_loop(const device& target, indices<N> extents, layout order) {
  const auto size = static_cast<std::size_t>(view<index_t, N>(nullptr, extents).size());
  const pinned<index_t> found{target, size};
  const view<index_t, N> all(found.data(), extents, order);
  box<N> space = all.bounds();
  for (int d = 0; d < N; ++d) space[d].begin = 1;
  queue on{target};
  parallel_for(on, "positions", space, add_position<N>{all});
  on.wait();

  std::vector<index_t> expected(size);
  for (std::size_t flat = 0; flat < size; ++flat) {
    index_t position = 1;
    for (int d = 0; d < N; ++d) {
      const index_t index = static_cast<index_t>(flat) / all.stride(d) % extents[d];
      position = index == 0 || position == 0 ? 0 : position * radix<N> + index;
    }
    expected[flat] = position;
  }
  EXPECT_TRUE(found.values() == expected);
}

void number_from_one(queue& on, view<index_t> to, index_t count) {
  parallel_for(on, "count", count, [=] FERRY_KERNEL(index_t i) { to(i) = i + 1; });
}

void note_indices(queue& on, const box<2>& space, view<index_t, 3> to) {
  parallel_for(on, "indices", space, [=] FERRY_KERNEL(index_t i, index_t j) {
    to(i - space[0].begin, j - space[1].begin, 0) = i;
    to(i - space[0].begin, j - space[1].begin, 1) = j;
  });
}

/// Uses in a kernel each thing that kernels may capture or call.
void sum_rows(queue& on, jagged_view<const int> rows, view<const int> weights, view<int, 2> to) {
  parallel_for(on, "rows", rows.rows(), [=] FERRY_KERNEL(index_t i) {
    const view<int> out = subview(to, i, full_extent);
    const view<const int> row = rows.row(i);
    for (index_t k = 0; k < row.size(); ++k) out(0) += weights(i) * row(k);
    subview(to, range{i, i + 1}, 1).slice({0, 1})(0) = static_cast<int>(rows.size(i));
  });
}

index_t use_range_in_every_loop(queue& on, range part, view<index_t> to) {
  parallel_for(on, "set", part, [=] FERRY_KERNEL(index_t i) { to(i) = maximum(i, 2); });
  const auto accumulate = [=] FERRY_KERNEL(index_t i, index_t & running, bool is_final) {
    running += to(i);
    if (is_final) to(i) = running;
  };
  parallel_scan(on, "accumulate", part, accumulate, no_total<index_t>{});
  index_t total = 0;
  parallel_reduce(on, "total", part, [=] FERRY_KERNEL(index_t i, index_t & sum) { sum += to(i); }, total);
  return total;
}

array<index_t> square_through_a_temporary(queue& on, index_t count) {
  const array<index_t> numbers("numbers", on.device(), {count});
  const array<index_t> squares("squares", on.device(), {count});
  parallel_for(on, "count", numbers.bounds(), [=] FERRY_KERNEL(index_t i) { numbers(i) = numbers.size() - i; });
  parallel_for(on, "square", count, [=] FERRY_KERNEL(index_t i) { squares(i) = numbers(i) * numbers(i); });
  return squares;
}

namespace {

using loops = on_each_backend;
FERRY_TEST_WHERE_KERNELS_RUN(loops);

TEST_P(loops, visit_every_index_of_a_box_once) {
  for (const layout order : {layout::row_major, layout::column_major}) {
    check_loop<1>(target(), {1000}, order);
    check_loop<2>(target(), {300, 3}, order);
    check_loop<3>(target(), {7, 5, 33}, order);
    check_loop<3>(target(), {2, 2, 700}, order);
    check_loop<4>(target(), {3, 4, 5, 6}, order);
    check_loop<8>(target(), {3, 2, 4, 3, 2, 4, 3, 6}, order);
  }
}

TEST_P(loops, cover_more_rows_than_a_grid_has_blocks) {
  if (is_cuda_or_hip(GetParam())) check_loop<2>(target(), {270000, 91}, layout::row_major);
  check_loop<2>(target(), {66000, 2}, layout::row_major);
}

TEST_P(loops, cover_a_space_large_enough_to_give_threads_several_indices) {
  const index_t scale = is_cuda_or_hip(GetParam()) ? 30 : 1;
  check_loop<1>(target(), {scale * 100'001}, layout::row_major);
  check_loop<3>(target(), {scale * 11, 40, 301}, layout::row_major);
}

TEST_P(loops, take_a_count_and_do_nothing_for_none) {
  const pinned<index_t> numbers{target(), 4};
  queue on{target()};
  for (const int count : {3, 0, -5}) number_from_one(on, numbers.view(), count);
  on.wait();
  EXPECT_THAT(numbers.values(), testing::ElementsAre(1, 2, 3, 0));
}

TEST_P(loops, pass_indices_that_are_negative_or_beyond_32_bits) {
  constexpr index_t far = index_t{1} << 40U;
  const array<index_t, 3> found("found", target(), {2, 2, 2});
  queue on{target()};
  note_indices(on, {{{-1, 1}, {far, far + 2}}}, found.view());
  EXPECT_THAT(values_of(found), testing::ElementsAre(-1, far, -1, far + 1, 0, far, 0, far + 1));
}

TEST_P(loops, refuse_a_space_too_large_to_count) {
  constexpr index_t far = index_t{1} << 40U;
  queue on{target()};
  for (const box<2>& space : {box<2>{{{0, far}, {0, far}}}, box<2>{{{INT64_MIN, INT64_MAX}, {0, 1}}}})
    EXPECT_THAT([&] { note_indices(on, space, {}); }, fails_with("\"indices\"", "more than 2^62"));
  EXPECT_THAT([&] { parallel_for(on, "wrapped", std::size_t{0} - 1, add_position<1>{}); }, fails_with("\"wrapped\""));
  EXPECT_NO_THROW(note_indices(on, {{{INT64_MIN, INT64_MAX}, {0, 0}}}, {}));
}

TEST_P(loops, use_jagged_arrays_pairs_and_subviews) {
  const jagged rows{"rows", target(), std::vector<std::vector<int>>{{1, 2, 3}, {}, {4}}};
  mirrored weights{"weights", target(), std::vector{10, 20, 30}};
  const array<int, 2> found("found", target(), {3, 2}, layout::column_major);
  queue on{target()};
  to_device(on, weights);
  sum_rows(on, rows.view(), weights.view(), found.view());
  EXPECT_THAT(values_of(found), testing::ElementsAre(60, 3, 0, 0, 120, 1));
}

TEST_P(loops, of_every_kind_take_a_range) {
  const array<index_t> numbers("numbers", target(), {5});
  queue on{target()};
  EXPECT_EQ(use_range_in_every_loop(on, {1, 4}, numbers.view()), 13);
  EXPECT_THAT(values_of(numbers), testing::ElementsAre(0, 2, 4, 7, 0));
}

TEST_P(loops, capture_whole_arrays_that_may_end_before_the_kernel_does) {
  queue on{target()};
  const array<index_t> squares = square_through_a_temporary(on, 3);
  EXPECT_THAT(values_of(squares), testing::ElementsAre(9, 4, 1));
  if (target() == host()) return;
  EXPECT_THAT([&] { array<index_t>{squares}(0) = 1; }, fails_with("\"squares\"", "mirror"));
}

TEST_P(loops, run_from_many_threads_at_once) {
  std::vector<std::jthread> threads;
  for (index_t extent = 30; extent < 36; ++extent) {
    threads.emplace_back([this, extent] {
      for (int round = 0; round < 10; ++round) check_loop<2>(target(), {extent, 50}, layout::row_major);
    });
  }
}

}  // namespace
}  // namespace ferry::test
