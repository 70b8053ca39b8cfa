#include "cluster/flow/on_ranks.hpp"
#include "flow/loops/random_loops.hpp"
#include "flow/random_program.hpp"
#include "support/backends.hpp"

namespace ferry::test {
namespace {

/// Every rank has dice of its own, which fall alike.
void for_seeds_on_ranks(index_t count, const std::function<void(dice&, const rank_set&)>& test) {
  on_any_ranks([&](const rank_set& ranks) {
    for_each_seed(count, [&](dice& first) {
      dice roll{static_cast<std::uint64_t>(first.between(0, 1 << 30) + ranks.size())};
      test(roll, ranks);
    });
  });
}

std::vector<device> some_emulated_devices(dice& roll) {
  std::vector<device> made;
  for (index_t left = roll.between(0, 2); left > 0; --left)
    made.push_back(
        make_emulated_device({.seed = static_cast<std::uint64_t>(roll.between(0, 1) * roll.between(1, 1000))}));
  return made;
}

TEST(random_programs_on_ranks, equal_their_sequential_run) {
  for_seeds_on_ranks(4, [](dice& roll, const rank_set& ranks) {
    check_random_program(roll, {.devices = some_emulated_devices(roll), .steps = 80, .ranks = ranks});
  });
}

TEST(random_programs_on_ranks, throw_on_all_if_a_task_fails_on_one) {
  for_seeds_on_ranks(2, [](dice& roll, const rank_set& ranks) {
    check_random_program(roll,
                         {.devices = some_emulated_devices(roll), .steps = 80, .tasks_throw = true, .ranks = ranks});
  });
}

TEST(random_programs_on_ranks, of_loops_equal_their_sequential_run) {
  for_seeds_on_ranks(5, [](dice& roll, const rank_set& ranks) {
    const std::vector<device> devices = some_emulated_devices(roll);
    check_random_loops(roll, 6, devices, roll.one_in(3) ? 8192 : 0, ranks);
  });
}

using ranks_on_one_device = on_each_backend;
FERRY_TEST_ON(ranks_on_one_device, FERRY_KERNEL_BACKENDS, backend::opencl);

TEST_P(ranks_on_one_device, run_random_programs_as_one_would) {
  for_seeds_on_ranks(2, [&](dice& roll, const rank_set& ranks) {
    check_random_program(roll, {.devices = {target()}, .steps = 60, .ranks = ranks});
    if (GetParam() != backend::opencl) check_random_loops(roll, 6, {target()}, 0, ranks);
  });
}

}  // namespace
}  // namespace ferry::test
