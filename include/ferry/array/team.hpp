// What the kernel of a team loop is given.
#pragma once

#include <cstddef>

#include <ferry/array/loops/grid.hpp>
#include <ferry/array/reducers.hpp>
#include <ferry/core/view.hpp>

#if defined(FERRY_DETAIL_GPU_BACKEND)
#include <ferry/array/loops/gpu_combine.hpp>
#include <ferry/core/kernel_call.hpp>
#include <ferry/core/stop_kernel.hpp>
#endif

namespace ferry {
namespace detail {

inline constexpr int most_team_members = 1024;

struct team_context {
  index_t index;
  index_t count;
  std::byte* scratch;
  std::size_t scratch_bytes;
  const char* label;  ///< null on a GPU
};

[[noreturn]] void throw_barrier_in_inner_loop(const char* label);
[[noreturn]] void throw_foreign_scratch(const char* label);

}  // namespace detail

/// Names an array that each team of a loop has to itself. It comes from teams::scratch, and kernels capture it.
template <class T, int N = 1>
class scratch {
  friend class team;
  friend class teams;

  scratch(std::size_t offset, std::size_t end, indices<N> extents) : offset_(offset), end_(end), extents_(extents) {}

  std::size_t offset_;
  std::size_t end_;
  indices<N> extents_;
};

/// Threads that share scratch memory and can wait for each other. Every member runs the whole kernel, and must reach
/// the same calls of this class in the same order. How many members there are is up to the device: the host has one.
class team {
 public:
  FERRY_KERNEL explicit team(const detail::team_context& context) : context_(context) {}
  // A copy would not know of this one's inner loops.
  team(const team&) = delete;
  team& operator=(const team&) = delete;

  /// Which team this is, from 0.
  [[nodiscard]] FERRY_KERNEL index_t index() const { return context_.index; }
  /// How many teams the loop has.
  [[nodiscard]] FERRY_KERNEL index_t count() const { return context_.count; }

  /// This team's own elements, which start undefined.
  template <class T, int N>
  FERRY_KERNEL view<T, N> operator[](const scratch<T, N>& which) const {
    FERRY_DETAIL_ON_HOST(if (which.end_ > context_.scratch_bytes) detail::throw_foreign_scratch(context_.label);)
    return {reinterpret_cast<T*>(context_.scratch + which.offset_), which.extents_};
  }

  /// Waits for all members, and lets each see what the others have written. An inner loop may not call it.
  FERRY_KERNEL void barrier() const {
#if defined(FERRY_DETAIL_DEVICE_PASS)
    if (in_inner_loop_) FERRY_DETAIL_STOP_KERNEL("ferry: a team loop has a barrier within an inner loop\n");
    detail::gpu_thread::barrier();
#else
    if (in_inner_loop_) detail::throw_barrier_in_inner_loop(context_.label);
#endif
  }

  /// Shares the calls `body(i)` among the members. No barrier follows. Within another inner loop, the member that calls
  /// it makes all the calls.
  template <class Body>
  FERRY_KERNEL void for_each(range all, const Body& body) const {
    const bool is_nested = in_inner_loop_;
    in_inner_loop_ = true;
#if defined(FERRY_DETAIL_DEVICE_PASS)
    const index_t step = is_nested ? 1 : detail::gpu_thread::block_size().x;
    for (index_t i = all.begin + (is_nested ? 0 : detail::gpu_thread::index().x); i < all.end; i += step)
      FERRY_DETAIL_CALL(body, index_t{i});
#else
    for (index_t i = all.begin; i < all.end; ++i) FERRY_DETAIL_CALL(body, index_t{i});
#endif
    in_inner_loop_ = is_nested;
  }

  template <class Body>
  FERRY_KERNEL void for_each(index_t count, const Body& body) const {
    for_each(range{0, count}, body);
  }

  /// One member calls `body()`. No barrier follows.
  template <class Body>
  FERRY_KERNEL void once(const Body& body) const {
    for_each(1, [&](index_t /*only*/) { FERRY_DETAIL_CALL(body); });
  }

  /// As for_each, with `body(i, part)` as in parallel_reduce. Every member gets the result. It acts as a barrier too.
  template <class T, class Body, class Reducer = sum_t>
  FERRY_KERNEL void reduce(range all, const Body& body, T& result, const Reducer& combine = {}) const {
    detail::check_takes_reference<Body, index_t, T>();
    const T identity = detail::identity_of<T>(combine);
    T part = identity;
    for_each(all, [&](index_t i) { FERRY_DETAIL_CALL(body, i, part); });
#if defined(FERRY_DETAIL_DEVICE_PASS)
    constexpr unsigned most_warps = detail::most_team_members / detail::warp_threads;
    if (!in_inner_loop_) part = detail::reduce_block<most_warps>(part, identity, combine);
#endif
    result = part;
  }

  template <class T, class Body, class Reducer = sum_t>
  FERRY_KERNEL void reduce(index_t count, const Body& body, T& result, const Reducer& combine = {}) const {
    reduce(range{0, count}, body, result, combine);
  }

 private:
  detail::team_context context_;
  mutable bool in_inner_loop_ = false;
};

}  // namespace ferry
