// Small programs that between them make every kind of call on a device. Each expects its right result, unless it
// throws.
#pragma once

#include <vector>

#include <ferry/ferry.hpp>

namespace ferry::test {

using program_on_two_devices = void(const std::vector<device>& two);

program_on_two_devices use_queues_and_arrays, use_tasks_in_little_memory, use_loops_and_replay, use_loans, use_ranks;

}  // namespace ferry::test
