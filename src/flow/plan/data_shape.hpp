#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <vector>

#include <ferry/core/view.hpp>
#include <ferry/flow/data.hpp>

#include "core/region.hpp"

namespace ferry::detail {

/// Rounds towards minus infinity. The divisor is positive.
inline index_t divide_down(index_t number, index_t divisor) {
  return number / divisor - (number % divisor < 0 ? 1 : 0);
}

/// How the dimensions of an array map to the axes of regions. Elements that are not adjacent in any dimension get
/// axis 0 to themselves.
struct data_shape {
  /// Both throw, naming the array, if it cannot be managed.
  static data_shape of_memory(std::string_view name, const erased_view& memory, std::size_t alignment);
  static data_shape of_new(std::string_view name, const erased_view& shape, std::size_t alignment, layout order);

  [[nodiscard]] region region_of(const range* ranges) const {
    // By axis and not by dimension: loads stall behind a store whose address is itself still being loaded.
    const auto along = [&](std::size_t axis) {
      return dimension_of[axis] != no_dimension ? ranges[dimension_of[axis]] : range{0, 1};
    };
    const range a = along(0), b = along(1), c = along(2), d = along(3);
    return {{a.begin * element_size, b.begin, c.begin, d.begin}, {a.end * element_size, b.end, c.end, d.end}};
  }
  /// For a flat shape: the regions that make up an interval of elements, in memory order.
  [[nodiscard]] std::vector<region> regions_of_flat(range elements) const;
  /// The smallest region that holds the interval, and holds it without gaps in any instance that contains it.
  [[nodiscard]] region room_for_flat(range elements) const;
  /// The element with that place in memory order.
  [[nodiscard]] region flat_element(index_t position) const;

  [[nodiscard]] std::size_t view_rank() const { return is_flat ? 1 : rank; }
  [[nodiscard]] region whole() const { return region_of(bounds.data()); }
  [[nodiscard]] layout order() const {
    return axis_of[0] < axis_of[rank - 1] ? layout::column_major : layout::row_major;
  }

  void map(std::size_t dimension, std::size_t axis) {
    axis_of[dimension] = axis;
    dimension_of[axis] = dimension;
  }

  static constexpr std::size_t no_dimension = max_data_rank;

  std::size_t rank = 0;
  index_t element_size = 0;
  std::array<range, max_data_rank> bounds{};
  std::array<std::size_t, max_data_rank> axis_of{};
  std::array<std::size_t, region::axes> dimension_of{no_dimension, no_dimension, no_dimension, no_dimension};
  bool is_flat = false;  ///< then slices have one range, which counts elements in memory order
};

/// The strides of memory that holds a region.
struct memory_strides {
  static memory_strides dense(const data_shape& shape, const region& where);
  static memory_strides of_view(const data_shape& shape, const erased_view& memory);

  std::array<index_t, region::axes> bytes_by_axis{1, 0, 0, 0};
  std::array<index_t, max_data_rank> elements_by_dimension{};
};

}  // namespace ferry::detail
