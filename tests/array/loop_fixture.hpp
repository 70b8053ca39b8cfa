// nvcc allows no kernel lambda in the body of a test, so the loops of these tests are in functions of their own.
#pragma once

#include <vector>

#include <ferry/ferry.hpp>

#include "support/arrays.hpp"
#include "support/backends.hpp"
#include "support/dice.hpp"
#include "support/errors.hpp"

namespace ferry::test {

template <class T>
array<T> array_of(const device& on, const std::vector<T>& values) {
  array<T> copied("values", on, {values.size()}, uninitialised);
  deep_copy(copied, values);
  return copied;
}

/// Both ends are included.
template <class T>
std::vector<T> random_whole_numbers(dice& roll, index_t count, index_t least, index_t most) {
  std::vector<T> values(static_cast<std::size_t>(count));
  for (T& each : values) each = static_cast<T>(roll.between(least, most));
  return values;
}

inline std::vector<float> random_floats(dice& roll, index_t count) {
  std::vector<float> values(static_cast<std::size_t>(count));
  for (float& each : values) each = static_cast<float>(roll.real());
  return values;
}

/// Around the sizes of a warp, a block and a piece of the host, and enough for every thread of a GPU to take several.
inline std::vector<index_t> awkward_counts(const device& on) {
  return {1, 2, 31, 33, 64, 65, 255, 257, 4097, is_cuda_or_hip(on.backend()) ? 3'000'017 : 70'001};
}

}  // namespace ferry::test

#define FERRY_TEST_WHERE_KERNELS_RUN(suite) \
  FERRY_TEST_ON(suite, backend::host, backend::emulated, FERRY_KERNEL_BACKENDS)
