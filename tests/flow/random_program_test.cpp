#include "flow/random_program.hpp"

#include "support/backends.hpp"

namespace ferry::test {
namespace {

std::vector<device> shuffling_devices(dice& roll, index_t count, emulated_options options = {}) {
  std::vector<device> made;
  for (index_t i = 0; i < count; ++i) {
    options.seed = static_cast<std::uint64_t>(roll.between(1, 1000000));
    made.push_back(make_emulated_device(options));
  }
  return made;
}

TEST(random_programs, equal_their_sequential_run_on_the_host) {
  for_each_seed(40, [](dice& roll) { check_random_program(roll, {.steps = 300}); });
}

TEST(random_programs, equal_their_sequential_run_on_one_small_device) {
  for_each_seed(20, [](dice& roll) { check_random_program(roll, {shuffling_devices(roll, 1)}); });
}

TEST(random_programs, equal_their_sequential_run_on_several_small_devices) {
  for_each_seed(20, [](dice& roll) { check_random_program(roll, {shuffling_devices(roll, roll.between(2, 4))}); });
}

TEST(random_programs, skip_exactly_the_tasks_that_read_what_a_failed_one_wrote) {
  for_each_seed(30, [](dice& roll) {
    check_random_program(roll, {.devices = shuffling_devices(roll, roll.between(0, 3)), .tasks_throw = true});
  });
}

TEST(random_programs, throw_or_are_right_when_devices_refuse_operations) {
  for_each_seed(20, [](dice& roll) {
    check_random_program(roll, {.devices = shuffling_devices(roll, 2, {.failure_rate = 0.004}), .devices_fail = true});
  });
}

TEST(random_programs, throw_or_are_right_when_a_device_is_lost) {
  for_each_seed(20, [](dice& roll) {
    std::vector<device> all = shuffling_devices(roll, 2);
    all.push_back(make_emulated_device({.seed = 1, .fault_at = static_cast<std::uint64_t>(roll.between(1, 300))}));
    check_random_program(roll, {.devices = all, .devices_fail = true});
  });
}

using random_programs_on_real_devices = on_each_backend;
FERRY_TEST_ON(random_programs_on_real_devices, FERRY_KERNEL_BACKENDS, backend::opencl);

TEST_P(random_programs_on_real_devices, equal_their_sequential_run) {
  const std::vector<device> all = devices_of(GetParam());
  for_each_seed(20, [&](dice& roll) { check_random_program(roll, {.devices = all, .tasks_throw = roll.one_in(2)}); });
}

TEST_P(random_programs_on_real_devices, equal_their_sequential_run_beside_other_back_ends) {
  for_each_seed(10, [&](dice& roll) {
    std::vector<device> mixed{target(), shuffling_devices(roll, 1)[0]};
    if (GetParam() == backend::opencl && !cuda_devices().empty()) mixed.push_back(cuda_devices().front());
    check_random_program(roll, {mixed});
  });
}

}  // namespace
}  // namespace ferry::test
