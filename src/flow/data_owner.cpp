#include "flow/data_owner.hpp"

#include <ferry/flow/loan.hpp>

#include "core/fail.hpp"
#include "flow/flow_state.hpp"

namespace ferry::detail {

data_owner& data_owner::of(const data_slice& slice) {
  if (!slice.owner) fail("a data handle was used that refers to nothing: it is new, or was moved from");
  return *slice.owner;
}

data_owner::~data_owner() {
  if (state != nullptr && !alias_of) flow->release(*state);
}

const std::string& name_of(const data_slice& slice) { return data_owner::of(slice).name; }
layout layout_of(const data_slice& slice) { return data_owner::of(slice).shape.order(); }

std::vector<region> regions_of(const data_owner& owner, const range* slice) {
  std::vector<region> all =
      owner.shape.is_flat ? owner.shape.regions_of_flat(slice[0]) : std::vector{owner.shape.region_of(slice)};
  std::erase_if(all, [](const region& each) { return each.empty(); });
  return all;
}

bool share_elements(const data_slice& a, const data_slice& b) {
  if (!a.owner || !b.owner || &a.owner->original() != &b.owner->original()) return false;
  for (const region& first : regions_of(*a.owner, a.ranges))
    for (const region& second : regions_of(*b.owner, b.ranges))
      if (first.overlaps(second)) return true;
  return false;
}

bool is_open(const loan_record& lent) {
  return lent.slice.owner && !(lent.to_queue && lent.slice.owner->flow->is_closed());
}

void end_loan(loan_record& lent) noexcept {
  if (!lent.slice.owner) return;
  lent.slice.owner->flow->take_back(lent);
  lent.to_queue.reset();
  lent.slice.owner.reset();
}

}  // namespace ferry::detail
