// The planner's part in prefetching and discarding.
#include "core/fail.hpp"
#include "device/device_state.hpp"
#include "flow/plan/planner.hpp"

namespace ferry::detail {

void planner::prefetch(const device& to, footprint& touched) try {
  device_space* space = space_of(to);
  if (space == nullptr && to != host())
    fail("cannot prefetch \"{}\" to {}, which this flow does not use", touched.uses[0].data->name, to.name());
  if (space != nullptr && !try_to_make_room(*space, touched)) return;
  assign_instances(touched, space);
  crowded_.clear();
  clean_up(touched, space);
} catch (const std::bad_alloc&) {
  give_up();
}

bool planner::try_to_make_room(device_space& space, footprint& touched) {
  if (space.device().lost() || space.limit() < space.bytes_for(touched.demands())) return false;
  try {
    space.meet(touched.demands());
    return true;
  } catch (const out_of_memory&) {
    return false;
  } catch (const device_fault& cause) {
    space.device().state().lose(cause.what());
    return false;
  }
}

void planner::discard(footprint& touched, bool keeps_memory) try {
  for (use& each : touched.uses) {
    if (!each.writes() || each.where.empty()) continue;
    data_state& data = *each.data;
    std::vector<instance*> replicas;
    data.host.invalidate(each.where);
    data.visit_replicas(each.where, [&](instance& replica, const region& overlap) {
      replica.invalidate(overlap);
      replicas.push_back(&replica);
    });
    for (instance* replica : replicas)
      if (!keeps_memory && replica->valid_bytes() == 0 && !replica->is_fixed()) replica->space->drop(*replica);
    if (!data.adopted) continue;

    // Adopted memory always has contents. A marker declares them whatever they then are.
    draft marker{graph_, operation_kind::marker, nullptr, {}};
    data.original().write(marker, each.where, access_mode::write);
    marker.launch();
  }
} catch (const std::bad_alloc&) {
  give_up();
}

}  // namespace ferry::detail
