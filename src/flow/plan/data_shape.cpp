#include "flow/plan/data_shape.hpp"

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "device/driver.hpp"

namespace ferry::detail {
namespace {

/// Leaves room to add sizes and round them up.
constexpr index_t most_bytes = index_t{1} << 60U;

bool multiplies_safely(index_t& product, index_t factor) {
  return !__builtin_mul_overflow(product, factor, &product) && product <= most_bytes;
}

/// Everything but the axes.
data_shape checked_shape(std::string_view name, const erased_view& given, std::size_t alignment) {
  data_shape shape{static_cast<std::size_t>(given.rank), static_cast<index_t>(given.element_size)};
  const std::span extents{given.extents, shape.rank};
  if (alignment > memory_alignment)
    fail("the elements of \"{}\" need an alignment of {} bytes, and devices give {}", name, alignment,
         memory_alignment);
  index_t bytes = shape.element_size;
  for (std::size_t d = 0; d < shape.rank; ++d) {
    if (extents[d] < 0) fail("\"{}\" cannot have the negative extent {} in dimension {}", name, extents[d], d);
    if (!multiplies_safely(bytes, std::max<index_t>(extents[d], 1)))
      fail("\"{}\" cannot have {} elements: their size overflows", name, shape_text(extents));
    shape.bounds[d] = {0, extents[d]};
  }
  return shape;
}

/// Each dimension must step over all that the faster ones span.
void check_strides(std::string_view name, const erased_view& memory, std::span<const std::size_t> fastest_first) {
  index_t span = 1;
  for (const std::size_t d : fastest_first) {
    if (memory.extents[d] == 1) continue;
    if (memory.strides[d] < span)
      fail("cannot adopt \"{}\": its stride of {} in dimension {} {}", name, memory.strides[d], d,
           memory.strides[d] < 0 ? "is negative" : "makes its elements overlap or interleave");
    index_t bytes = memory.strides[d];
    if (!multiplies_safely(bytes, memory.extents[d]) ||
        !multiplies_safely(bytes, static_cast<index_t>(memory.element_size)))
      fail("cannot adopt \"{}\": its stride of {} in dimension {} overflows", name, memory.strides[d], d);
    span += (memory.extents[d] - 1) * memory.strides[d];
  }
}

}  // namespace

data_shape data_shape::of_memory(std::string_view name, const erased_view& memory, std::size_t alignment) {
  data_shape shape = checked_shape(name, memory, alignment);
  std::vector<std::size_t> fastest_first;
  for (std::size_t d = shape.rank; d-- > 0;) fastest_first.push_back(d);
  std::ranges::stable_sort(fastest_first, {},
                           [&](std::size_t d) { return std::pair{memory.strides[d], memory.extents[d]}; });

  std::size_t axis = 0;
  if (std::ranges::none_of(std::span{memory.extents, shape.rank}, [](index_t extent) { return extent == 0; })) {
    if (memory.data == nullptr) fail("cannot adopt \"{}\": its pointer is null", name);
    if (reinterpret_cast<std::uintptr_t>(memory.data) % alignment != 0)
      fail("cannot adopt \"{}\": its pointer is not aligned to {} bytes", name, alignment);
    check_strides(name, memory, fastest_first);
    if (const std::size_t d = fastest_first[0]; memory.strides[d] != 1 && memory.extents[d] != 1) axis = 1;
    if (axis + shape.rank > region::axes)
      fail("cannot adopt \"{}\": with {} dimensions, one of them must have the stride 1", name, shape.rank);
  }
  for (const std::size_t d : fastest_first) shape.map(d, axis++);
  return shape;
}

data_shape data_shape::of_new(std::string_view name, const erased_view& shape, std::size_t alignment, layout order) {
  data_shape result = checked_shape(name, shape, alignment);
  for (std::size_t d = 0; d < result.rank; ++d) result.map(d, order == layout::column_major ? d : result.rank - 1 - d);
  return result;
}

memory_strides memory_strides::dense(const data_shape& shape, const region& where) {
  memory_strides result;
  for (std::size_t axis = 1; axis < region::axes; ++axis)
    result.bytes_by_axis[axis] = result.bytes_by_axis[axis - 1] * where.extent(axis - 1);
  for (std::size_t d = 0; d < shape.rank; ++d)
    result.elements_by_dimension[d] =
        shape.axis_of[d] == 0 ? 1 : result.bytes_by_axis[shape.axis_of[d]] / shape.element_size;
  return result;
}

memory_strides memory_strides::of_view(const data_shape& shape, const erased_view& memory) {
  memory_strides result;
  for (std::size_t d = 0; d < shape.rank; ++d) {
    result.elements_by_dimension[d] = memory.strides[d];
    if (shape.axis_of[d] != 0 && memory.extents[d] > 1 && !shape.whole().empty())
      result.bytes_by_axis[shape.axis_of[d]] = memory.strides[d] * shape.element_size;
  }
  return result;
}

}  // namespace ferry::detail
