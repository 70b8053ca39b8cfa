// The planner's part in a replayed stretch of host tasks, which lies between two markers.
#include "flow/plan/planner.hpp"

namespace ferry::detail {

bool planner::may_await_program() {
  if (!open_ended_.empty() && !graph::is_pending(open_ended_.end()[-1])) open_ended_.prune();
  return !open_ended_.empty();
}

operation_ref planner::open_stretch(footprint& touched) try {
  assign_instances(touched, nullptr);
  draft opening{graph_, operation_kind::marker, nullptr, {}};
  for (const use& each : touched.uses) {
    if (each.writes()) each.in->await_users(opening, each.where);
    if (each.reads()) each.in->read(opening, each.where);
  }
  return opening.launch();
} catch (const std::bad_alloc&) {
  give_up();
}

draft planner::draft_on_host(std::string_view label) {
  host_counters_.tasks.add(1);
  return {graph_, operation_kind::host_task, &host_runner_, label};
}

void planner::close_stretch(footprint& touched, std::span<const operation_ref> last) try {
  draft closing{graph_, operation_kind::marker, nullptr, {}};
  for (const operation_ref& each : last) closing.read_from(each);
  record(closing, touched);
  closing.launch();
  clean_up(touched, nullptr);
} catch (const std::bad_alloc&) {
  give_up();
}

}  // namespace ferry::detail
