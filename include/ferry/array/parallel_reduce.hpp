#pragma once

#include <string_view>
#include <utility>

#include <ferry/array/loops/host.hpp>
#include <ferry/array/loops/results.hpp>
#include <ferry/array/loops/run.hpp>
#include <ferry/array/reducers.hpp>

#if defined(FERRY_DETAIL_GPU_BACKEND)
#include <ferry/array/loops/gpu_reduce.hpp>
#endif

namespace ferry {
inline namespace FERRY_DETAIL_COMPILER {

/// Calls `kernel(i, j, ..., part)` for every index of `space`, which combines that index's term into `part`. The parts
/// are combined into `result` in no particular order, but in the same one every time on one device.
///
/// If `result` is a variable, the call blocks. If it is a view or an array of one element, the queue's work writes it.
template <int N, class Kernel, class Result, class Reducer = sum_t>
void parallel_reduce(queue& on, std::string_view label, const box<N>& space, const Kernel& kernel, Result&& result,
                     const Reducer& combine = {}) {
  detail::require_kernels(on, label);
  detail::deliver(on, label, std::forward<Result>(result), [&]<class T>(T* to) {
    detail::with_nest(label, space, [&]<class Nest>(const Nest& nest) {
      using loop = detail::reduce_loop<Nest, T, Reducer, Kernel>;
      detail::run_loop(on, label, loop{nest, to, detail::identity_of<T>(combine), combine, kernel});
    });
  });
}

/// The same with `kernel(i, part)` for every i of a range, or from 0 up to a count.
template <detail::line Line, class Kernel, class Result, class Reducer = sum_t>
void parallel_reduce(queue& on, std::string_view label, Line space, const Kernel& kernel, Result&& result,
                     const Reducer& combine = {}) {
  parallel_reduce(on, label, detail::box_of(label, space), kernel, std::forward<Result>(result), combine);
}

}  // namespace FERRY_DETAIL_COMPILER
}  // namespace ferry
