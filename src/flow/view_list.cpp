#include <ferry/flow/access_list.hpp>

#include "core/fail.hpp"

namespace ferry {

view_list::view_list(const std::vector<any_access>& accesses, const detail::binding* bindings) {
  entries_.reserve(accesses.size());
  for (const any_access& each : accesses) entries_.push_back({*bindings++, each.type()});
}

view_list::view_list(const view_list& types, const detail::binding* bindings) : entries_(types.entries_) {
  for (entry& each : entries_) each.place = *bindings++;
}

const detail::binding& view_list::checked(std::size_t position, const detail::view_type& wanted) const {
  if (position >= size()) detail::fail("view {} was asked of a list of {} accesses", position, size());
  const detail::view_type& actual = entries_[position].type;
  if (*actual.element != *wanted.element)
    detail::fail("view {} of a list was asked for with the wrong element type", position);
  if (actual.rank != wanted.rank)
    detail::fail("view {} of a list has {} dimensions, but was asked for with {}", position, actual.rank, wanted.rank);
  if (wanted.writable && !actual.writable)
    detail::fail("view {} of a list is only read, so it must be asked for with const elements", position);
  return entries_[position].place;
}

}  // namespace ferry
