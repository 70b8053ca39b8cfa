#include <list>

#include <ferry/ferry.hpp>

#include "support/arrays.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"
#include "support/kernels.hpp"

namespace ferry::test {
namespace {

using testing::Each;
using testing::ElementsAre;

using mirrors = on_each_backend;
FERRY_TEST_ON_ALL_BACKENDS(mirrors);

TEST_P(mirrors, keep_the_order_of_dimensions_and_drop_the_gaps) {
  const auto source = array<int, 3>::strided("source", target(), {2, 3, 4}, {10, 50, 2});
  count_up(source);
  const array<int, 3> mirror = create_mirror(source);
  EXPECT_EQ(mirror.view().strides(), indices<3>(4, 8, 1));
  EXPECT_TRUE(mirror.on_host() && mirror.data() != source.data());
  EXPECT_EQ(mirror.device(), host());
  EXPECT_EQ(mirror(1, 2, 3), 0);
  deep_copy(mirror, source);
  EXPECT_EQ(mirror(1, 2, 3), 23);
}

TEST_P(mirrors, are_the_array_itself_only_where_it_can_be_reached) {
  const array<int> x{"x", target(), {4}};
  EXPECT_EQ(create_mirror_view(x).data() == x.data(), target() == host());
  EXPECT_EQ(create_mirror_view(target(), x).data(), x.data());
  EXPECT_NE(create_mirror(target(), x).data(), x.data());
  EXPECT_TRUE(create_mirror_view(x, uninitialised).on_host());
}

TEST_P(mirrors, of_const_arrays_behave_alike_everywhere) {
  const array<int> x{"x", target(), {3}};
  count_up(x);
  const array<const int> fixed = x;
  const array<int> own = create_mirror_view(fixed);
  deep_copy(own, fixed);
  own(0) = 9;
  const array<const int> copied = create_mirror_view_and_copy(fixed);
  EXPECT_THAT(as_span(own), ElementsAre(9, 1, 2));
  EXPECT_THAT(as_span(copied), ElementsAre(0, 1, 2));
}

TEST_P(mirrors, take_a_container_to_a_device) {
  const std::vector<int> numbers{4, 5, 6};
  const array<const int> there = create_mirror_view_and_copy(target(), numbers);
  EXPECT_EQ(there.device(), target());
  EXPECT_EQ(values_of(there), numbers);
}

TEST_P(mirrors, of_temporary_containers_have_memory_of_their_own) {
  const array<double> there = create_mirror_view_and_copy(target(), std::vector<double>(64, 7));
  const std::vector<double> in_its_place(64, -1);
  EXPECT_THAT(values_of(there), Each(7));
  std::vector<int> kept(3);
  EXPECT_EQ(create_mirror_view(std::span{kept}).data(), kept.data());
}

TEST(mirror, that_was_never_copied_shows_on_an_emulated_device) {
  const array<int> x{"x", make_emulated_device(), {4}};
  create_mirror_view(x)(0) = 1;
  EXPECT_THAT(values_of(x), Each(0));
}

using pairs = on_each_backend;
FERRY_TEST_ON_ALL_BACKENDS(pairs);

TEST_P(pairs, move_one_or_many_containers_each_way) {
  std::vector<std::int64_t> flat{1, 2, 3};
  std::int64_t cells[4] = {1, 2, 3, 4};
  std::vector<std::vector<std::int64_t>> rows{{1}, {}, {2, 3}};
  mirrored a{"flat", target(), flat};
  mirrored b{"column", target(), view<std::int64_t, 2>(cells, {2, 2}).slice({0, 2}, {1, 2})};
  mirrored c{"rows", target(), rows};
  flat = std::vector<std::int64_t>{4, 5, 6};  // other memory, of the same shape
  to_device(a, b, c);

  queue on{target()};
  for (const view<std::int64_t> each : {a.view(), subview(b.view(), full_extent, 0), c.device_side().values().view()})
    enqueue_scale(on, each, 10, 0);
  from_device(a);
  EXPECT_THAT(flat, ElementsAre(40, 50, 60));
  EXPECT_THAT(cells, ElementsAre(1, 2, 3, 4));
  from_device(on, b, c);
  on.wait();
  EXPECT_THAT(cells, ElementsAre(1, 20, 3, 40));
  EXPECT_THAT(rows, ElementsAre(ElementsAre(10), ElementsAre(), ElementsAre(20, 30)));

  flat.push_back(7);
  EXPECT_THAT([&] { to_device(on, a); }, fails_with("\"flat\" of 3", "of 4"));
}

using jagged_arrays = on_each_backend;
FERRY_TEST_ON_ALL_BACKENDS(jagged_arrays);

TEST_P(jagged_arrays, hold_rows_of_any_length) {
  const std::list<std::vector<int>> rows{{}, {1, 2, 3}, {}, {4}};
  const jagged there{"rows", target(), rows};
  EXPECT_THAT(there.row_sizes(), ElementsAre(0, 3, 0, 1));
  EXPECT_THAT(values_of(there.offsets()), ElementsAre(0, 0, 3, 3, 4));
  EXPECT_THAT(values_of(there.row(1)), ElementsAre(1, 2, 3));

  const jagged<int> here = create_mirror_view_and_copy(there);
  const jagged_view<const int> elements = here.view();
  EXPECT_TRUE(elements.rows() == 4 && elements.size(1) == 3 && elements(3, 0) == 4 && elements.row(1)(2) == 3);
  deep_copy(there, 8);
  EXPECT_THAT(values_of(there.values()), Each(8));
  EXPECT_EQ(jagged("none", target(), std::vector<std::vector<int>>{}).rows(), 0);
}

TEST_P(jagged_arrays, take_lengths_of_any_integer_type_and_are_indexed_through_mirrors) {
  jagged<int> rows;
  EXPECT_EQ(rows.rows(), 0);
  rows = {"rows", target(), std::vector<int>{2, 0, 1}};
  count_up(rows.values());
  const jagged<int> mirror = create_mirror_view_and_copy(rows);
  EXPECT_EQ(mirror(2, 0), 2);
  EXPECT_EQ(location_of(mirror.values().data()).device, target());
  EXPECT_EQ((jagged<int>{"listed", target(), {2, 0, 1}}.row_sizes()), rows.row_sizes());
}

TEST_P(jagged_arrays, refuse_other_lengths_by_row) {
  const jagged<int> rows{"rows", target(), std::vector<index_t>{2, 1}};
  std::vector<std::vector<int>> other{{1, 2}, {3, 4}};
  EXPECT_THAT([&] { deep_copy(rows, other); }, fails_with("row 1 of \"rows\"", "1 elements", "of 2"));
  other.pop_back();
  EXPECT_THAT([&] { deep_copy(other, rows); }, fails_with("2 rows of \"rows\"", "1 rows"));
  EXPECT_THAT([&] { (void)rows.row(2); }, fails_with("no row 2"));
  EXPECT_THAT([&] { jagged<int>("bad", target(), std::vector<index_t>{1, -1}); }, fails_with("row 1 of \"bad\""));
}

TEST(jagged_array, goes_there_and_back_in_three_copies_however_many_rows) {
  std::vector<std::vector<int>> rows(500, {1, 2, 3});
  const jagged there{"rows", make_emulated_device({.fault_at = 4}), rows};
  EXPECT_NO_THROW(deep_copy(rows, there));
  EXPECT_THROW(deep_copy(rows, there), device_fault);
}

}  // namespace
}  // namespace ferry::test
