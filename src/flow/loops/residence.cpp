#include "flow/loops/residence.hpp"

#include <cmath>

#include "flow/data_owner.hpp"
#include "flow/loops/piece.hpp"
#include "flow/plan/footprint.hpp"
#include "flow/plan/placement.hpp"

namespace ferry::detail {
namespace {

/// Adds up `measure(access, data, region)` over the elements that a piece owns.
template <class Measure>
std::size_t sum_over_own_parts(const checked_loop& loop, const index_box& cells, Measure measure) {
  std::size_t sum = 0;
  for (const loop_access& each : loop.accesses) {
    if (each.record().mode >= access_mode::scratch || is_empty(cells)) continue;
    const data_owner& owner = *each.record().slice.owner;
    for (const region& part : regions_of(owner, each.own_part(cells).ranges)) sum += measure(each, *owner.state, part);
  }
  return sum;
}

/// Of scratch, or of the private part of a reduction. The extents of scratch have not been checked yet.
double private_bytes(const access_record& access) {
  const auto& elements = static_cast<const element_details&>(*access.details);
  auto bytes = static_cast<double>(elements.size);
  for (int d = 0; d < elements.rank; ++d) bytes *= static_cast<double>(access.slice.ranges[d].size());
  return std::ceil(bytes / memory_alignment) * memory_alignment;
}

}  // namespace

std::size_t bytes_held(const checked_loop& loop, const index_box& cells, const device_space& on) {
  return sum_over_own_parts(loop, cells, [&](const loop_access& /*of*/, const data_state& data, const region& part) {
    return bytes_current(data, part, &on);
  });
}

std::size_t bytes_read(const checked_loop& loop, const index_box& cells) {
  return sum_over_own_parts(loop, cells, [](const loop_access& of, const data_state& /*data*/, const region& part) {
    return of.record().mode != access_mode::write ? part.bytes() : 0;
  });
}

bool has_home_on(const checked_loop& loop, const device_space& on) {
  return std::ranges::any_of(loop.accesses, [&](const loop_access& each) {
    const data_owner* owner = each.record().slice.owner.get();
    return owner != nullptr && owner->state->home && owner->state->home->space == &on;
  });
}

std::size_t bytes_needed(const checked_loop& loop, const index_box& cells, const device_space& on) {
  double most = 0;
  for (const index_box& each : loop.peel(cells)) {
    const stored_task task = make_piece(loop, each, false);
    footprint shared;
    double own = 0;
    for (const access_record& access : task.accesses) {
      if (access.mode >= access_mode::scratch) {
        own += private_bytes(access);
      } else {
        shared.add(*access.slice.owner->state, access.slice.owner->shape, access);
      }
    }
    most = std::max(most, own + static_cast<double>(on.bytes_for(shared.demands())));
  }
  return static_cast<std::size_t>(std::min(most, 0x1p62));
}

}  // namespace ferry::detail
