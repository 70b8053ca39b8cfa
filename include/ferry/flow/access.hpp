// How a task says what it touches, and the views that its body gets for that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include <ferry/core/view.hpp>
#include <ferry/flow/data.hpp>

namespace ferry {
namespace detail {

/// Those from `read` to `concurrent` need the old contents, and those from `update` on change them.
enum class access_mode : std::uint8_t {
  hold,  ///< only keeps memory in one piece, for other accesses of the task that lie within it
  read,
  update,
  commute,
  concurrent,
  write,
  scratch,
  reduce,
  reduce_anew,
};

/// What some modes need besides a slice. The mode tells which class it is.
struct access_details {
  virtual ~access_details() = default;
};

/// For scratch and reductions, which make memory of their own.
struct element_details : access_details {
  element_details(std::size_t bytes, std::size_t aligned_to, int dimensions)
      : size(bytes), alignment(aligned_to), rank(dimensions) {}

  std::size_t size, alignment;
  int rank;
};

/// An access without its type.
struct access_record {
  data_slice slice;
  access_mode mode;
  std::shared_ptr<const access_details> details = {};
};

/// Where a slice lies for one task. The strides count elements.
struct binding {
  void* data;
  index_t extents[max_data_rank];
  index_t strides[max_data_rank];

  template <class T, int N>
  [[nodiscard]] view<T, N> as_view() const {
    indices<N> own_extents;
    indices<N> own_strides;
    for (int d = 0; d < N; ++d) {
      own_extents[d] = extents[d];
      own_strides[d] = strides[d];
    }
    return {static_cast<T*>(data), own_extents, own_strides};
  }
};

/// What reads, writes and their kin return. The body gets a view<T, N>.
template <class T, int N>
struct typed_access : access_record {};

template <access_mode Mode, class T, int N>
typed_access<T, N> writing_access(data<T, N>&& slice) {
  static_assert(!std::is_const_v<T>, "data of const elements can only be read");
  return {{std::move(slice).erased(), Mode}};
}

}  // namespace detail

/// The task reads the slice.
template <class T, int N>
[[nodiscard]] detail::typed_access<const T, N> reads(data<T, N> slice) {
  return {{std::move(slice).erased(), detail::access_mode::read}};
}

/// The task overwrites all of the slice, so its old contents are not fetched.
template <class T, int N>
[[nodiscard]] detail::typed_access<T, N> writes(data<T, N> slice) {
  return detail::writing_access<detail::access_mode::write>(std::move(slice));
}

/// The task reads the slice and changes any of it.
template <class T, int N>
[[nodiscard]] detail::typed_access<T, N> updates(data<T, N> slice) {
  return detail::writing_access<detail::access_mode::update>(std::move(slice));
}

/// The task updates the slice. Tasks that commute on it one after another may run in any order, but one at a time.
template <class T, int N>
[[nodiscard]] detail::typed_access<T, N> commutes(data<T, N> slice) {
  return detail::writing_access<detail::access_mode::commute>(std::move(slice));
}

/// The task updates the slice with atomics. Tasks that do so one after another may run at the same time.
template <class T, int N>
[[nodiscard]] detail::typed_access<T, N> updates_concurrently(data<T, N> slice) {
  return detail::writing_access<detail::access_mode::concurrent>(std::move(slice));
}

/// The task gets uninitialised memory of its own, wherever it runs.
template <class T, int N = 1>
[[nodiscard]] detail::typed_access<T, N> task_scratch(indices<N> extents) {
  static_assert(data<T, N>::rank == N && !std::is_const_v<T>, "scratch must be writable");
  detail::data_slice shape;
  for (int d = 0; d < N; ++d) shape.ranges[d] = {0, extents[d]};
  return {{std::move(shape), detail::access_mode::scratch,
           std::make_shared<detail::element_details>(sizeof(T), alignof(T), N)}};
}

}  // namespace ferry
