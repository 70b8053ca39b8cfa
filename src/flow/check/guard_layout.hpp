#pragma once

#include <array>
#include <cstddef>

#include "core/region.hpp"
#include "flow/plan/data_shape.hpp"

namespace ferry::detail {

using axis_numbers = std::array<index_t, region::axes>;

/// Lays out a region of an array with margins before and after it, and gaps between its rows and planes. Rows that
/// follow each other in every instance get no gap, since a body may rely on that.
class guard_layout {
 public:
  /// `original` are the strides of the whole array. All strides are multiples of `unit` bytes, and the region begins
  /// `phase` bytes after a multiple of `alignment`.
  guard_layout(const region& hull, const region& whole, const memory_strides& original, index_t unit, index_t alignment,
               index_t phase);

  [[nodiscard]] const region& hull() const { return hull_; }
  [[nodiscard]] const axis_numbers& strides() const { return strides_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// Of the first byte of a part of the hull.
  [[nodiscard]] index_t offset_of(const region& part) const;
  /// Where in the array a byte would be. One in a gap belongs to the nearer row.
  [[nodiscard]] axis_numbers place_of(index_t offset) const;

 private:
  /// Returns the bytes from the first row to the end of the last.
  index_t set_strides(const std::array<bool, region::axes>& has_gap, index_t unit, index_t reach);

  region hull_;
  std::size_t slowest_ = 0;  ///< of the axes along which the array has more than one index
  axis_numbers strides_{};
  axis_numbers half_gaps_{};
  index_t origin_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace ferry::detail
