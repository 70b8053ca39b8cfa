#include "flow/loops/random_loops.hpp"
#include "flow/loops/modelled_grids.hpp"
#include "support/backends.hpp"

namespace ferry::test {
namespace {

std::vector<device> emulated_devices(dice& roll, index_t count) {
  std::vector<device> all;
  while (std::ssize(all) < count)
    all.push_back(make_emulated_device({.seed = static_cast<std::uint64_t>(roll.one_in(8) ? roll.between(1, 99) : 0)}));
  return all;
}

TEST(random_programs_of_loops, give_the_sequential_result_on_the_host) {
  for_each_seed(20, [](dice& roll) { check_random_loops(roll, 12); });
}

TEST(random_programs_of_loops, give_the_sequential_result_on_several_devices) {
  for_each_seed(16, [&](dice& roll) { check_random_loops(roll, 12, emulated_devices(roll, roll.between(1, 3))); });
}

TEST(random_programs_of_loops, give_the_sequential_result_on_devices_that_are_too_small) {
  std::uint64_t evictions = 0;
  for_each_seed(40, [&](dice& roll) {
    const auto memory = static_cast<std::size_t>(roll.between(4, 48)) * 256;
    const std::vector<device> devices = emulated_devices(roll, roll.between(1, 3));
    check_random_loops(roll, 8, devices, memory);
    for (const device& each : devices) evictions += each.statistics().evictions;
  });
  EXPECT_GT(evictions, 20U);
}

using loops_of_a_gpu_compiler = on_each_backend;
FERRY_TEST_ON(loops_of_a_gpu_compiler, FERRY_KERNEL_BACKENDS);

TEST_P(loops_of_a_gpu_compiler, give_the_sequential_result_in_random_programs) {
  for_each_seed(16, [&](dice& roll) { check_random_loops(roll, 10, {target()}, roll.one_in(4) ? 8192U : 0U); });
}

/// Large enough for strips, with extents that no block divides.
TEST_P(loops_of_a_gpu_compiler, give_the_sequential_result_in_large_pieces) {
  const auto check = [&](int rank, position extents, layout order) {
    box<4> all{.order = order};
    for (int d = 0; d < 4; ++d) all[d] = {0, extents[d]};
    box<4> inner = all;
    neighbourhood reach{.slice = all, .periodic = {order == layout::column_major}, .star = true};
    for (int d = 0; d < rank; ++d) {
      inner[d].begin = 1;
      reach.widths[d] = 1;
    }
    modelled_grids grids{{.devices = std::vector{target()}}, {{rank, all, host()}, {rank, all, target()}}};
    const stencil_loop loop{.rank = rank, .space = inner, .reach = reach, .updates = true};
    grids.submit(loop, 0, 1, inner);
    grids.model(loop, 0, 1);
    grids.expect_agreement();
  };
  check(2, {1502, 1531, 1, 1}, layout::row_major);
  check(3, {141, 131, 128, 1}, layout::column_major);
  check(4, {24, 26, 28, 151}, layout::row_major);
}

}  // namespace
}  // namespace ferry::test
