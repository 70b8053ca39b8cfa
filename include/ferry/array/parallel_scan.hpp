#pragma once

#include <string_view>
#include <type_traits>
#include <utility>

#include <ferry/array/loops/host.hpp>
#include <ferry/array/loops/results.hpp>
#include <ferry/array/loops/run.hpp>
#include <ferry/array/reducers.hpp>

#if defined(FERRY_DETAIL_GPU_BACKEND)
#include <ferry/array/loops/gpu_scan.hpp>
#endif

namespace ferry {

/// Takes the place of the total in a scan of values of type T.
template <class T>
struct no_total {};

namespace detail {

template <class T, class Enqueue>
void deliver(queue& /*on*/, std::string_view /*label*/, no_total<T> /*none*/, const Enqueue& enqueue) {
  enqueue(static_cast<T*>(nullptr));
}

}  // namespace detail

inline namespace FERRY_DETAIL_COMPILER {

/// Calls `kernel(i, running, is_final)` for every i of a range or a count, which combines that index's term into
/// `running`. It is called several times for each index, and may write only in the last call, where `is_final` is true.
/// There `running` starts as the terms of all earlier indices: storing it first gives an exclusive scan, and storing it
/// afterwards an inclusive one.
///
/// `total` is as the result of parallel_reduce, or `no_total<T>{}`.
template <detail::line Line, class Kernel, class Total, class Reducer = sum_t>
void parallel_scan(queue& on, std::string_view label, Line space, const Kernel& kernel, Total&& total,
                   const Reducer& combine = {}) {
  detail::require_kernels(on, label);
  const range all = detail::box_of(label, space)[0];
  detail::deliver(on, label, std::forward<Total>(total), [&]<class T>(T* to) {
    detail::check_takes_reference<Kernel, index_t, T, bool>();
    using loop = detail::scan_loop<T, Reducer, Kernel>;
    detail::run_loop(on, label, loop{all.begin, all.size(), to, detail::identity_of<T>(combine), combine, kernel});
  });
}

}  // namespace FERRY_DETAIL_COMPILER
}  // namespace ferry
