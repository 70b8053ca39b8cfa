// The check of every index that a source file asks for by defining FERRY_BOUNDS_CHECK.
#pragma once

#include <ferry/core/box.hpp>
#include <ferry/core/stop_kernel.hpp>

namespace ferry::detail {

/// A function that checks indices takes this as the default of a template parameter. Its two forms then have different
/// symbols, so files with and without the macro link into one program.
#if defined(FERRY_BOUNDS_CHECK)
constexpr bool checks_bounds = true;
#else
constexpr bool checks_bounds = false;
#endif

[[noreturn]] void throw_bad_index(int dimension, index_t index, range bounds, bool in_split_loop);

template <bool Checked = checks_bounds>
FERRY_KERNEL void check_index([[maybe_unused]] int dimension, [[maybe_unused]] index_t index,
                              [[maybe_unused]] range bounds, [[maybe_unused]] bool in_split_loop = false) {
  if constexpr (Checked) {
    if (bounds.begin <= index && index < bounds.end) return;
#if defined(FERRY_DETAIL_DEVICE_PASS)
    FERRY_DETAIL_STOP_KERNEL("ferry: index %lld is out of the bounds [%lld, %lld) in dimension %d\n",
                             static_cast<long long>(index), static_cast<long long>(bounds.begin),
                             static_cast<long long>(bounds.end), dimension);
#else
    throw_bad_index(dimension, index, bounds, in_split_loop);
#endif
  }
}

}  // namespace ferry::detail
