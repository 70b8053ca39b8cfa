// Two files define the same function, each for itself, with different kernels.
#pragma once

#include <ferry/ferry.hpp>

namespace ferry::test {

template <int Value>
void store_from_twin(queue& on, view<int> to);
template <>
void store_from_twin<2>(queue& on, view<int> to);
template <>
void store_from_twin<3>(queue& on, view<int> to);

}  // namespace ferry::test
