#include "flow/check/guarded_copy.hpp"

#include <algorithm>

#include "flow/check/fill_pattern.hpp"

namespace ferry::detail {

index_t guard_plan::element_size() const {
  const index_t size = views.front().shape.element_size;
  return std::ranges::all_of(views, [&](const auto& each) { return each.shape.element_size == size; }) ? size : 0;
}

index_t guard_plan::step_of(const guarded_view& view, std::size_t dimension) const {
  const std::size_t axis = view.shape.is_flat ? 0 : view.shape.axis_of[dimension];
  return axis == 0 ? view.shape.element_size : layout.strides()[axis];
}

// A body may also reach adopted memory by a pointer of its own. So the data gets the pattern too where it is only
// written, and a change on either side counts.

guarded_copy::guarded_copy(const guard_plan& plan)
    : plan_(plan),
      memory_(plan.copy_memory, plan.layout.bytes(), plan.name),
      before_(plan.layout.bytes()),
      roles_(plan.layout.bytes()) {
  fill_with_pattern(before_, plan_.layout.offset_of(plan_.layout.hull()), plan_.element_size());
  for (const guarded_part& each : plan_.parts) {
    note_roles(each);
    if (each.is_read) load(each.where, before_);
  }
  for (const guarded_part& each : plan_.parts)
    if (!each.is_read) store(each.where, before_);
  copy_quietly_to(plan_.copy_memory, {memory_.data(), before_.data(), static_cast<index_t>(before_.size())});
}

void guarded_copy::bind(std::span<binding> bindings) const {
  for (const guarded_view& each : plan_.views) {
    binding& place = bindings[each.position];
    place.data = memory_.data() + plan_.layout.offset_of(each.first);
    for (std::size_t d = 0; d < each.shape.view_rank(); ++d)
      place.strides[d] = plan_.step_of(each, d) / each.shape.element_size;
  }
}

void guarded_copy::hand_back() {
  after_.resize(before_.size());
  copy_quietly_from(plan_.copy_memory, {after_.data(), memory_.data(), static_cast<index_t>(after_.size())});
  std::vector<std::byte> in_place(before_.size());
  for (const guarded_part& each : plan_.parts) {
    load(each.where, in_place);
    for_each_row(each.where, [&](std::size_t begin, std::size_t end) {
      for (std::size_t at = begin; at < end; ++at)
        if (after_[at] == before_[at]) after_[at] = in_place[at];
    });
  }
  for (const guarded_part& each : plan_.parts)
    if (each.is_written) store(each.where, after_);
}

void guarded_copy::note_roles(const guarded_part& part) {
  const auto role = static_cast<std::uint8_t>((part.is_read ? read_role : 0) | (part.is_written ? written_role : 0));
  for_each_row(part.where, [&](std::size_t begin, std::size_t end) {
    for (std::uint8_t& each : std::span{roles_}.subspan(begin, end - begin)) each |= role;
  });
}

void guarded_copy::for_each_row(const region& part, const std::function<void(std::size_t, std::size_t)>& take) {
  loading(part, before_).for_each_part(1, [&](const transfer& row) {
    const auto begin = static_cast<std::size_t>(row.to - before_.data());
    take(begin, begin + row.run());
  });
}

transfer guarded_copy::loading(const region& part, std::vector<std::byte>& image) const {
  transfer what{image.data() + plan_.layout.offset_of(part), plan_.real_origin, part.extent(0)};
  for (std::size_t axis = 0; axis < region::axes; ++axis) {
    what.from += (part.begin[axis] - plan_.layout.hull().begin[axis]) * plan_.real_strides[axis];
    if (axis > 0 && part.extent(axis) > 1)
      what.add_axis({part.extent(axis), plan_.layout.strides()[axis], plan_.real_strides[axis]});
  }
  return what;
}

void guarded_copy::load(const region& part, std::vector<std::byte>& image) const {
  copy_quietly_from(plan_.real_memory, loading(part, image));
}

void guarded_copy::store(const region& part, std::vector<std::byte>& image) const {
  copy_quietly_to(plan_.real_memory, loading(part, image).with_sides_swapped());
}

}  // namespace ferry::detail
