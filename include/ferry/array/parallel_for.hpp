#pragma once

#include <string_view>

#include <ferry/array/loops/host.hpp>
#include <ferry/array/loops/run.hpp>

#if defined(FERRY_DETAIL_SYCL_COMPILER)
#include <ferry/array/loops/sycl_for.hpp>
#elif defined(FERRY_DETAIL_GPU_BACKEND)
#include <ferry/array/loops/gpu_for.hpp>
#endif

namespace ferry {
inline namespace FERRY_DETAIL_COMPILER {

/// Enqueues `kernel(i, j, ...)` for every index of `space`. The calls may run in any order and at the same time.
template <int N, class Kernel>
void parallel_for(queue& on, std::string_view label, const box<N>& space, const Kernel& kernel) {
  detail::with_nest(label, space, [&]<class Nest>(const Nest& nest) {
    if (nest.size > 0) detail::run_loop(on, label, detail::for_loop<Nest, Kernel>{nest, kernel});
  });
}

/// Enqueues `kernel(i)` for every i of a range, or from 0 up to a count.
template <detail::line Line, class Kernel>
void parallel_for(queue& on, std::string_view label, Line space, const Kernel& kernel) {
  parallel_for(on, label, detail::box_of(label, space), kernel);
}

}  // namespace FERRY_DETAIL_COMPILER
}  // namespace ferry
