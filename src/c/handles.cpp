#include "c/handles.hpp"

#include <algorithm>
#include <list>
#include <mutex>

namespace ferry::c {

ferry_device handle_of(const device& of) {
  static auto* const mutex = new std::mutex;
  static auto* const known = new std::list<ferry_device_s>;
  const std::scoped_lock lock{*mutex};
  const auto found = std::ranges::find(*known, of, &ferry_device_s::device);
  return found != known->end() ? &*found : &known->emplace_back(ferry_device_s{of});
}

std::vector<device> devices_of(const ferry_device* handles, std::size_t count) {
  std::vector<device> all;
  for (ferry_device each : list(handles, count, "the list of devices")) all.push_back(device_of(each));
  return all;
}

detail::erased_view erase(const ferry_view* given, const char* what) {
  const ferry_view& view = required(given, what);
  choice<int>(view.number, FERRY_COMPLEX, "the kind of a view's numbers");
  if (view.rank < 1 || view.rank > FERRY_MAX_RANK)
    fail("{} has the rank {}, but must have 1 to {} dimensions", what, view.rank, int{FERRY_MAX_RANK});
  if (view.element_size == 0 || view.element_size > INT32_MAX)
    fail("{} cannot have elements of {} bytes", what, view.element_size);
  for (const index_t extent : std::span{view.extents}.first(static_cast<std::size_t>(view.rank)))
    if (extent < 0) fail("{} has the negative extent {}", what, extent);
  return {view.data, view.extents, view.strides, view.rank, view.element_size};
}

void require_same_type(const ferry_view& one, std::size_t element_size, ferry_number number) {
  if (one.element_size != element_size || one.number != number)
    fail("a copy needs elements of one type, but has {} and {} bytes, of the kinds {} and {}", one.element_size,
         element_size, static_cast<int>(one.number), static_cast<int>(number));
}

std::size_t alignment_of(const ferry_view& of) {
  const std::size_t part = of.number == FERRY_COMPLEX ? of.element_size / 2 : of.element_size;
  return of.number == FERRY_OPAQUE ? 1 : std::clamp<std::size_t>(part & -part, 1, 8);
}

}  // namespace ferry::c
