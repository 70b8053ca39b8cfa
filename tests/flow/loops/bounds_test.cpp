// Built with FERRY_BOUNDS_CHECK.
#include "flow/fixtures.hpp"
#include "support/errors.hpp"

namespace ferry::test {
namespace {

/// Each index of the inner 4 x 4 cells of 8 x 8 reads and writes at those offsets. The loop is one piece.
void touch_neighbours(const halo& reach, indices<2> read, indices<2> written = {}) {
  std::vector<number> cells(64);
  flow tasks{host_only()};
  const data<number, 2> from = tasks.adopt("from", view<number, 2>(cells.data(), {8, 8}));
  const data<number, 2> to = tasks.create<number, 2>("to", {8, 8});
  tasks.task("touch", reads(from, reach), writes(to))
      .for_each(to.slice({2, 6}, {2, 6}).bounds(),
                [=](index_t i, index_t j, global_view<const number, 2> u, global_view<number, 2> v) {
                  v(i, j) = 0;
                  if (i == 3 && j == 3) v(i + written[0], j + written[1]) = u(i + read[0], j + read[1]);
                });
  tasks.wait();
}

TEST(checked_loops, allow_all_of_a_halo) {
  EXPECT_NO_THROW(touch_neighbours(halo{1}, {-1, 1}));
  EXPECT_NO_THROW(touch_neighbours(halo{1, 2}.star(), {0, -2}));
  EXPECT_NO_THROW(touch_neighbours(halo{4}.periodic(), {-4, -4}));
}

TEST(checked_loops, catch_what_only_another_split_would_get_wrong) {
  EXPECT_THAT([] { touch_neighbours(halo{1}, {2, 0}); }, fails_with("index 5", "[2, 5)", "widen the halo"));
  EXPECT_THAT([] { touch_neighbours(halo{1}.star(), {1, 1}); }, fails_with("index 4", "[3, 4)"));
  EXPECT_THAT([] { touch_neighbours(halo{1}, {}, {0, 1}); }, fails_with("index 4", "[3, 4)"));
}

TEST(checked_loops, catch_an_index_beyond_the_slice) {
  EXPECT_THAT([] { touch_neighbours(halo{4}.periodic(0), {0, -4}); }, fails_with("index -1", "[0, 8)", "periodic"));
}

}  // namespace
}  // namespace ferry::test
