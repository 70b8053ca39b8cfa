// Loops whose every index is a team of threads.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <ferry/array/loops/run.hpp>
#include <ferry/array/loops/team_loop.hpp>
#include <ferry/array/parallel_reduce.hpp>
#include <ferry/array/team.hpp>
#include <ferry/core/kernel_call.hpp>
#include <ferry/device/buffer.hpp>

namespace ferry {

/// The space of a team loop.
class teams {
 public:
  /// `members` is a hint for GPUs, which take the nearest number that they can run.
  explicit teams(index_t count, int members = 256) : shape_{count, members} {}

  /// Gives each team another array. The loop throws if the device has no room for them all.
  template <class T, int N = 1>
  [[nodiscard]] ferry::scratch<T, N> scratch(indices<N> extents) {
    static_assert(std::is_trivially_copyable_v<T>, "the elements of scratch memory must be trivially copyable");
    static_assert(alignof(T) <= detail::scratch_alignment, "scratch memory is aligned to at most 128 bytes");
    const std::size_t offset = shape_.add_scratch(extents.values, sizeof(T), alignof(T));
    return {offset, shape_.scratch_bytes, extents};
  }

  [[nodiscard]] const detail::team_shape& shape() const { return shape_; }

 private:
  detail::team_shape shape_;
};

namespace detail {

template <class T, class Kernel>
struct store_term {
  FERRY_KERNEL void operator()(const team& own) const {
    const T term = FERRY_DETAIL_CALL(kernel, own);
    own.once([&] { terms[own.index()] = term; });
  }

  T* terms;
  Kernel kernel;
};

template <class T, class Reducer>
struct take_term {
  FERRY_KERNEL void operator()(index_t i, T& part) const { part = combine(part, terms[i]); }

  const T* terms;
  Reducer combine;
};

}  // namespace detail

inline namespace FERRY_DETAIL_COMPILER {

/// Enqueues `kernel(const team&)` for every team. Teams may run in any order and at the same time.
template <class Kernel>
void parallel_for(queue& on, std::string_view label, const teams& space, const Kernel& kernel) {
  space.shape().check(label);
  if (space.shape().count <= 0) return;
  const bool poisons = on.device().backend() == backend::emulated;
  detail::run_loop(on, label, detail::team_loop<Kernel>{{space.shape(), std::string{label}, poisons}, kernel});
}

/// The kernel returns its team's term, which must be the same on every member. The rest is as for other reductions.
template <class Kernel, class Result, class Reducer = sum_t>
void parallel_reduce(queue& on, std::string_view label, const teams& space, const Kernel& kernel, Result&& result,
                     const Reducer& combine = {}) {
  detail::check_is_no_pointer<Kernel>();
  detail::require_kernels(on, label);
  space.shape().check(label);
  using T = detail::value_of<Result>;
  const index_t count = space.shape().count > 0 ? space.shape().count : 0;
  const buffer terms{on.device(), detail::pitched_size(count, 1, sizeof(T))};
  parallel_for(on, label, space, detail::store_term<T, Kernel>{terms.data<T>(), kernel});
  parallel_reduce(on, label, count, detail::take_term<T, Reducer>{terms.data<T>(), combine},
                  std::forward<Result>(result), combine);
}

}  // namespace FERRY_DETAIL_COMPILER
}  // namespace ferry
