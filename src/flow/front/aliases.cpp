// Handles that see an array as flat, or with elements of another type.
#include <algorithm>
#include <cstdint>

#include "core/fail.hpp"
#include "device/driver.hpp"
#include "flow/data_owner.hpp"

namespace ferry::detail {
namespace {

data_slice alias_with(const data_slice& slice, const data_shape& shape) {
  const data_owner& seen = *slice.owner;
  data_slice alias{slice};
  alias.owner = std::make_shared<data_owner>(seen.flow, seen.name, shape);
  alias.owner->alias_of = seen.alias_of ? seen.alias_of : slice.owner;
  alias.owner->state = seen.state;
  return alias;
}

bool has_gaps(const data_owner& array) {
  if (!array.adopted_strides) return false;
  const region all = array.shape.whole();
  const memory_strides dense = memory_strides::dense(array.shape, all);
  for (std::size_t axis = 1; axis < region::axes; ++axis)
    if (all.extent(axis) > 1 && array.adopted_strides->bytes_by_axis[axis] != dense.bytes_by_axis[axis]) return true;
  return false;
}

/// Throws unless every row of the array, wherever it is, can start with such an element.
void check_rows(const data_owner& array, index_t size, std::size_t alignment) {
  if (alignment > memory_alignment || reinterpret_cast<std::uintptr_t>(array.adopted_base) % alignment != 0)
    fail("cannot see \"{}\" as elements that need an alignment of {} bytes: its memory lacks that", array.name,
         alignment);
  if (array.shape.rank == 1) return;
  std::array<index_t, region::axes> steps{};
  if (array.adopted_strides) steps = array.adopted_strides->bytes_by_axis;
  steps[0] = array.shape.whole().extent(0);
  for (const index_t bytes : steps)
    if (bytes % size != 0)
      fail("cannot see \"{}\" as elements of {} bytes: it has a row length or a stride of {} bytes", array.name, size,
           bytes);
}

}  // namespace

data_slice flattened(const data_slice& slice) {
  data_owner& seen = data_owner::of(slice);
  data_shape shape = seen.shape;
  if (shape.view_rank() == 1 && !has_gaps(seen.original())) return slice;
  if (has_gaps(seen.original())) fail("cannot flatten \"{}\": its memory has gaps between elements", seen.name);
  shape.is_flat = true;

  const region part = shape.region_of(slice.ranges);
  const memory_strides dense = memory_strides::dense(shape, shape.whole());
  index_t first = 0;
  index_t last = 0;
  for (std::size_t axis = 0; axis < region::axes && !part.empty(); ++axis) {
    first += part.begin[axis] * dense.bytes_by_axis[axis];
    last += (part.end[axis] - 1) * dense.bytes_by_axis[axis];
  }
  const auto bytes = static_cast<index_t>(part.bytes());
  if (bytes != 0 && last - first + 1 != bytes)
    fail("cannot flatten this slice of \"{}\": it has gaps between elements; flatten whole rows, and slice that",
         seen.name);
  return data_slice{alias_with(slice, shape).owner, {first / shape.element_size, (first + bytes) / shape.element_size}};
}

data_slice retyped(const data_slice& slice, std::size_t element_size, std::size_t alignment) {
  data_owner& seen = data_owner::of(slice);
  const auto size = static_cast<index_t>(element_size);
  data_shape shape = seen.shape;
  check_rows(seen.original(), size, alignment);
  if (size == shape.element_size) return slice;

  const std::size_t adjacent = shape.dimension_of[0];
  if (adjacent == data_shape::no_dimension)
    fail("cannot see \"{}\" as elements of another size: none of its dimensions has the stride 1", seen.name);
  const std::size_t scaled = shape.is_flat ? 0 : adjacent;
  const range bytes{slice.ranges[scaled].begin * shape.element_size, slice.ranges[scaled].end * shape.element_size};
  if (bytes.begin % size != 0 || bytes.end % size != 0)
    fail("cannot see this slice of \"{}\" as elements of {} bytes: it runs from byte {} to byte {}", seen.name, size,
         bytes.begin, bytes.end);

  shape.bounds[adjacent].end = seen.original().shape.whole().extent(0) / size;
  shape.element_size = size;
  data_slice alias = alias_with(slice, shape);
  alias.ranges[scaled] = {bytes.begin / size, bytes.end / size};
  return alias;
}

}  // namespace ferry::detail
