#include <cmath>

#include "flow/fixtures.hpp"
#include "support/errors.hpp"

namespace ferry::test {
namespace {

class a_bad_loop : public testing::Test {
 protected:
  void TearDown() override {
    EXPECT_EQ(tasks.progress().submitted, 0U);
    tasks.wait();
  }

  template <class Builder>
  static auto running(const Builder& loop, box<2> space = {{{0, 4}, {0, 6}}}) {
    return [=] { loop.for_each(space, [](index_t /*i*/, index_t /*j*/, auto&&... /*views*/) {}); };
  }
  auto reading(const halo& reach) { return running(tasks.task("bad", reads(grid, reach))); }

  std::vector<number> values = std::vector<number>(24), line_values = std::vector<number>(6);
  flow tasks{host_only()};
  data<number, 2> grid = tasks.adopt("grid", view<number, 2>(values.data(), {4, 6}));
  data<number> line = adopt(tasks, "line", line_values);
};

TEST_F(a_bad_loop, has_a_halo_that_does_not_suit_its_array) {
  EXPECT_THAT(reading(halo{1, 1, 1}), fails_with("halo of \"grid\" in loop \"bad\"", "3 widths for 2 dimensions"));
  EXPECT_THAT(reading(halo{0, -1}), fails_with("negative width -1"));
  EXPECT_THAT(reading(halo{1}.periodic(2)), fails_with("periodic in dimension 2, but the last is 1"));
  EXPECT_THAT(reading(halo{INT64_MAX}.periodic()), fails_with("more than a million times"));
  EXPECT_THAT([] { (void)halo{1}.periodic(-1); }, fails_with("periodic in dimension -1"));
}

TEST_F(a_bad_loop, has_another_rank_than_an_array_that_it_narrows) {
  EXPECT_THAT(running(tasks.task("bad", writes(line))), fails_with("2 dimensions and \"line\" has 1", "reduces"));
  EXPECT_THAT(running(tasks.task("bad", reads(line, halo{0}))), fails_with("reads without a halo"));
}

TEST_F(a_bad_loop, leaves_the_slice_that_it_writes) {
  EXPECT_THAT(running(tasks.task("bad", writes(grid.slice({1, 3}, {0, 6}))), {{{0, 2}, {0, 6}}}),
              fails_with("runs over [0, 2) x [0, 6)", "only [1, 3) x [0, 6) of \"grid\""));
}

TEST_F(a_bad_loop, reduces_into_many_elements_or_into_what_it_reads) {
  EXPECT_THAT(running(tasks.task("bad", reduces(line, sum))), fails_with("6 elements of \"line\"", "for_each_piece"));
  EXPECT_THAT(running(tasks.task("bad", reads(line), reduces(line.slice({2, 3}), sum))),
              fails_with("elements of \"line\" that another of its accesses names"));
}

TEST_F(a_bad_loop, has_options_that_make_no_sense) {
  for (const double percent : {-1.0, 100.5, std::nan("")})
    EXPECT_THAT(running(tasks.task("bad").host_percent(percent)), fails_with("loop \"bad\"", "from 0 to 100"));
  EXPECT_THAT(running(tasks.task("bad").grain(0)), fails_with("grain of loop \"bad\""));
  EXPECT_THAT(running(tasks.task("bad").on(backend::cuda)), fails_with("this flow uses none"));
  EXPECT_THAT(running(tasks.task("bad").on(make_emulated_device())), fails_with("which this flow does not use"));
  EXPECT_THAT(running(tasks.task("bad"), {{{0, INT64_MAX}, {0, 4}}}), fails_with("more than 2^62 indices"));
}

TEST_F(a_bad_loop, has_data_that_a_task_could_not_have) {
  EXPECT_THAT(running(tasks.task("bad", reads(data<number, 2>{}, halo{1}))), fails_with("refers to nothing"));
  EXPECT_THAT(running(tasks.task("bad", reads(tasks.create<number, 2>("fresh", {4, 6}), halo{1}))),
              fails_with("\"fresh\" none of which has been written"));
}

TEST(a_loop_that_throws, poisons_what_it_writes) {
  flow tasks{host_only()};
  const data<number> x = tasks.create<number>("x", {10});
  tasks.task("fail", writes(x)).for_each(10, [](index_t /*i*/, global_view<number> /*all*/) { throw error{"no"}; });
  tasks.task("skipped", reads(x, halo{1})).for_each(10, [](index_t /*i*/, global_view<const number> /*all*/) {
    ADD_FAILURE();
  });
  EXPECT_THAT([&] { tasks.wait(); }, fails_with("no"));
}

}  // namespace
}  // namespace ferry::test
