// How far around its own index a loop reads.
#pragma once

#include <concepts>
#include <cstdint>
#include <utility>

#include <ferry/flow/access.hpp>
#include <ferry/flow/task_body.hpp>

namespace ferry {
namespace detail {

/// A halo as it was written. The loop that gets it checks it, and so can name the array.
struct halo_record {
  index_t widths[max_data_rank] = {};
  int count = 0;  ///< of widths that were given
  bool star = false;
  bool all_periodic = false;
  bool periodic[max_data_rank] = {};
};

void make_periodic(halo_record& reach, index_t dimension);

}  // namespace detail

/// The neighbours of its own index that a loop's kernel reads: by default a box, clipped to the slice.
class halo {
 public:
  /// One width for all dimensions, or one for each.
  template <std::integral... Width>
    requires(sizeof...(Width) >= 1 && sizeof...(Width) <= detail::max_data_rank)
  explicit halo(Width... widths) : record_{{static_cast<index_t>(widths)...}, sizeof...(Width)} {}

  /// Only the neighbours that differ from the index in one dimension, so no corners move.
  [[nodiscard]] halo star() const {
    halo result = *this;
    result.record_.star = true;
    return result;
  }

  /// Indices wrap around the slice in those dimensions, or in all if none is named.
  template <std::integral... Dimension>
  [[nodiscard]] halo periodic(Dimension... dimensions) const {
    static_assert((!std::same_as<Dimension, bool> && ...), "periodic takes the numbers of the dimensions that wrap");
    halo result = *this;
    if (sizeof...(Dimension) == 0) result.record_.all_periodic = true;
    (detail::make_periodic(result.record_, static_cast<index_t>(dimensions)), ...);
    return result;
  }

  [[nodiscard]] const detail::halo_record& record() const { return record_; }

 private:
  detail::halo_record record_;
};

namespace detail {

/// It is no typed_access, so nothing but a loop takes it.
template <class T, int N>
struct halo_access {
  typed_access<T, N> access;
  halo_record reach;
};

template <class T, int N>
struct argument_traits<halo_access<T, N>> {
  static_assert(sizeof(T) == 0, "a halo is for for_each and for_each_piece; to run a task, read a wider slice");

  /// Suits any body, so that no other error follows.
  struct view_type {
    template <class View>
    operator View() const;
  };
};

}  // namespace detail

/// Each piece of a loop reads only its own indices of the slice, widened by the halo.
template <class T, int N>
[[nodiscard]] detail::halo_access<const T, N> reads(data<T, N> slice, const halo& reach) {
  return {reads(std::move(slice)), reach.record()};
}

}  // namespace ferry
