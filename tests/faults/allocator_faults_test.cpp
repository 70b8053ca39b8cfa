// One of the allocations that a program's thread makes with `new` fails. The program must throw or be right, and
// leak nothing.
#include <gtest/gtest.h>

#include <cstdlib>
#include <new>

#include "faults/failing_device.hpp"
#include "faults/programs.hpp"
#include "support/dice.hpp"

namespace {

/// The allocation that takes it to 0 fails.
thread_local ferry::index_t allocations_left = 0;

}  // namespace

void* operator new(std::size_t bytes) {
  const bool fails = allocations_left > 0 && --allocations_left == 0;
  if (void* const memory = fails ? nullptr : std::malloc(bytes + (bytes == 0 ? 1 : 0))) return memory;
  throw std::bad_alloc{};
}
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept { return std::malloc(bytes); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

namespace ferry::test {
namespace {

/// Returns how many allocations the program made up to that one.
index_t fail_allocation(index_t number, program_on_two_devices& program) {
  const auto plan = std::make_shared<failure_plan>();
  std::vector two{make_failing_device(100, plan), make_failing_device(101, plan)};
  allocations_left = number;
  try {
    program(two);
  } catch (const std::exception& cause) {
    const index_t left = std::exchange(allocations_left, 0);
    EXPECT_EQ(left, 0) << cause.what();
  }
  const index_t made = number - std::exchange(allocations_left, 0);
  two.clear();
  host().trim();
  EXPECT_EQ(plan->held, 0) << "after allocation " << number;
  return made;
}

void fail_some_allocations(program_on_two_devices& program, index_t count = 100) {
  const index_t all = fail_allocation(1'000'000, program);
  const range tried = seeds(count);
  constexpr index_t prime = 104'729;  // so enough seeds try every allocation
  for (index_t seed = tried.begin; seed < tried.end; ++seed) fail_allocation(1 + seed % all * prime % all, program);
}

TEST(allocator_faults, spare_queues_and_arrays) { fail_some_allocations(use_queues_and_arrays, 700); }
TEST(allocator_faults, spare_tasks_in_little_memory) { fail_some_allocations(use_tasks_in_little_memory); }
TEST(allocator_faults, spare_loops_and_replay) { fail_some_allocations(use_loops_and_replay); }
TEST(allocator_faults, spare_loans) { fail_some_allocations(use_loans); }

}  // namespace
}  // namespace ferry::test
