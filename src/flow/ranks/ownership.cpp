#include "flow/ranks/ownership.hpp"

#include "core/fail.hpp"
#include "flow/data_owner.hpp"
#include "flow/flow_state.hpp"

namespace ferry::detail {
namespace {

/// The elements that have any of the bytes.
index_box elements_in(const data_shape& shape, const region& bytes) {
  std::array<range, max_data_rank> ranges{};
  for (std::size_t d = 0; d < shape.rank; ++d) {
    const index_t unit = shape.axis_of[d] == 0 ? shape.element_size : 1;
    ranges[d] = {bytes.begin[shape.axis_of[d]] / unit, (bytes.end[shape.axis_of[d]] + unit - 1) / unit};
  }
  return box_of(shape, ranges.data());
}

std::vector<owned_block> blocks_among(const data_owner& array, const index_box& cells, std::optional<int> only) {
  if (array.owners) return array.owners->blocks_in(cells, only);
  if (is_empty(cells) || only.value_or(0) != 0) return {};
  return {{cells, 0}};
}

}  // namespace

index_box box_of(const data_shape& shape, const range* ranges) {
  index_box cells{.order = shape.order()};
  for (std::size_t d = 0; d < max_data_rank; ++d) cells.ranges[d] = d < shape.view_rank() ? ranges[d] : range{0, 1};
  return cells;
}

bool has_own_indices(const data_owner& handle) {
  return !handle.alias_of ||
         (!handle.shape.is_flat && handle.shape.element_size == handle.alias_of->shape.element_size);
}

std::vector<owned_block> blocks_in(const data_slice& slice, std::optional<int> only) {
  data_owner& handle = data_owner::of(slice);
  if (!has_own_indices(handle))
    fail("flat or retyped data has no blocks; ask the array \"{}\" itself for them", handle.name);
  return blocks_among(handle.original(), box_of(slice), only);
}

std::vector<tagged_region<int>> owned_regions(const data_slice& slice) {
  const data_owner& array = data_owner::of(slice).original();
  std::vector<tagged_region<int>> all;
  for (const region& part : regions_of(*slice.owner, slice.ranges))
    for (const auto& [cells, rank] : blocks_among(array, elements_in(array.shape, part), {}))
      all.push_back({intersection(array.shape.region_of(cells.ranges), part), rank});
  return all;
}

std::optional<index_t> stated_tile(const data_slice& slice) {
  const std::shared_ptr<const owner_map>& owners = data_owner::of(slice).original().owners;
  if (!owners || !owners->is_stated()) return {};
  return owners->square_tile();
}

int owner_of(const data_slice& slice) {
  const data_owner& array = data_owner::of(slice).original();
  const std::vector<region> parts = regions_of(*slice.owner, slice.ranges);
  if (parts.empty()) return 0;
  region first = parts[0];
  for (std::size_t axis = 0; axis < region::axes; ++axis) first.end[axis] = first.begin[axis] + 1;
  return blocks_among(array, elements_in(array.shape, first), {})[0].rank;
}

std::vector<data_slice> blocks_of(const data_slice& slice, bool only_own) {
  const int own = data_owner::of(slice).flow->rank();
  std::vector<data_slice> slices;
  for (const owned_block& each : blocks_in(slice, only_own ? std::optional{own} : std::nullopt))
    std::copy_n(each.cells.ranges, slice.owner->shape.rank, slices.emplace_back(slice).ranges);
  return slices;
}

}  // namespace ferry::detail
