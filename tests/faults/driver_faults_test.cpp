// Each kind of call that a program makes on a device fails in turn. The program must throw or be right, and leak
// nothing.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <set>

#include "faults/failing_device.hpp"
#include "faults/programs.hpp"
#include "flow/random_program.hpp"
#include "support/scoped_setting.hpp"

namespace ferry::test {
namespace {

using any_program = std::function<program_on_two_devices>;

void run_under(const std::shared_ptr<failure_plan>& plan, const any_program& program) {
  std::vector two{make_failing_device(100, plan), make_failing_device(101, plan)};
  try {
    program(two);
  } catch (const error& cause) {
    EXPECT_TRUE(plan->has_struck()) << cause.what();
  }
  plan->relent();
  two.clear();
  host().trim();  // its spare blocks hold the events that their next user must wait for
  EXPECT_EQ(plan->held, 0);
}

call_counts calls_of(const any_program& program) {
  const auto plan = std::make_shared<failure_plan>();
  run_under(plan, program);
  return plan->calls();
}

/// Of each kind, the first call fails, the last, and some between.
void fail_each_kind(dice& roll, const any_program& program) {
  for (const auto& [kind, count] : calls_of(program)) {
    for (const index_t number : std::set{index_t{1}, roll.between(1, count), roll.between(1, count), count}) {
      const bool lasts = roll.one_in(3);
      SCOPED_TRACE(fmt::format("{} fails at call {} of {}{}", kind, number, count, lasts ? ", and from then on" : ""));
      run_under(std::make_shared<failure_plan>(kind, number, lasts), program);
    }
  }
}

void fail_each_kind(const any_program& program) {
  for_each_seed(2, [&](dice& roll) { fail_each_kind(roll, program); });
}

TEST(driver_faults, spare_queues_and_arrays) { fail_each_kind(use_queues_and_arrays); }
TEST(driver_faults, spare_tasks_in_little_memory) { fail_each_kind(use_tasks_in_little_memory); }
TEST(driver_faults, spare_loops_and_replay) { fail_each_kind(use_loops_and_replay); }
TEST(driver_faults, spare_loans) { fail_each_kind(use_loans); }

TEST(driver_faults, spare_ranks) {
  const scoped_setting patience{"FERRY_MPI_PATIENCE", "0"};
  fail_each_kind(use_ranks);
}

TEST(driver_faults, spare_random_programs) {
  for_each_seed(1, [](dice& roll) {
    fail_each_kind(roll, [start = roll](const std::vector<device>& two) {
      dice same = start;
      check_random_program(same, {.devices = two, .steps = 40, .devices_fail = true});
    });
  });
}

TEST(driver_faults, are_tried_in_every_kind_of_call) {
  std::set<std::string_view> kinds;
  for (auto* program : {use_queues_and_arrays, use_tasks_in_little_memory, use_loops_and_replay})
    for (const auto& [kind, count] : calls_of(program)) kinds.insert(kind);
  EXPECT_THAT(kinds, testing::SizeIs(30));
}

}  // namespace
}  // namespace ferry::test
