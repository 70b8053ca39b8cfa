#pragma once

#include <array>
#include <cstddef>

#include <ferry/core/box.hpp>

namespace ferry::detail {

/// A strided copy of bytes. Axis 0 is a run that is contiguous on both sides.
struct transfer {
  /// One more than a view's greatest rank, for the bytes of an element.
  static constexpr int max_axes = 9;

  struct axis {
    index_t extent;
    index_t to_stride;
    index_t from_stride;
  };

  std::byte* to = nullptr;
  const std::byte* from = nullptr;
  int rank = 1;
  axis axes[max_axes] = {};

  transfer(void* destination, const void* source, index_t run)
      : to(static_cast<std::byte*>(destination)), from(static_cast<const std::byte*>(source)), axes{{run, 1, 1}} {}

  void add_axis(const axis& outer) { axes[rank++] = outer; }

  [[nodiscard]] std::size_t run() const { return static_cast<std::size_t>(axes[0].extent); }
  [[nodiscard]] std::size_t bytes() const;

  /// Sorts the axes by the strides of one side, drops those of extent 1 and merges those that continue each other.
  void simplify(index_t axis::* strides = &axis::to_stride);

  /// Whether each byte would be copied onto itself.
  [[nodiscard]] bool changes_nothing() const;
  /// Whether the ranges of addresses that the two sides span overlap.
  [[nodiscard]] bool may_overlap() const;

  /// The same copy with one side replaced by memory that holds the bytes without gaps, in the order of the axes.
  [[nodiscard]] transfer packing_into(void* packed) const;
  [[nodiscard]] transfer unpacking_from(const void* packed) const;
  /// The source must be writable.
  [[nodiscard]] transfer with_sides_swapped() const;

  /// Calls `take(transfer)` for each part that has only the first `inner` axes.
  template <class Take>
  void for_each_part(int inner, Take&& take) const {
    if (rank <= inner) return take(*this);
    transfer part = *this;
    const axis& outer = axes[--part.rank];
    for (index_t i = 0; i < outer.extent; ++i) {
      part.to = to + i * outer.to_stride;
      part.from = from + i * outer.from_stride;
      part.for_each_part(inner, take);
    }
  }
};

/// Carries out a transfer on the calling thread.
void copy_on_host(const transfer& what);

/// A transfer cut into numbered chunks of at most a given size.
class chunked_transfer {
 public:
  chunked_transfer(const transfer& whole, std::size_t most_bytes);

  [[nodiscard]] index_t size() const { return size_; }
  [[nodiscard]] transfer operator[](index_t number) const;

 private:
  transfer whole_;
  int cut_axis_ = 0;  ///< chunks span the axes before it, part of it, and one index of each later one
  index_t step_ = 0;
  index_t steps_ = 0;
  index_t size_ = 0;
};

}  // namespace ferry::detail
