// Two files define the same function, each for itself, with different kernels.
#pragma once

#include <ferry/ferry.hpp>

namespace ferry::test {

void store_two(queue& on, view<int> to);

}  // namespace ferry::test
