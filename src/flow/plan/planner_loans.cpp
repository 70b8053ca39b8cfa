// The planner's part in loans: accesses by the program itself.
#include <algorithm>

#include "core/fail.hpp"
#include "flow/plan/planner.hpp"

namespace ferry::detail {

operation_ref planner::plan_loan(footprint& touched, binding& lent, std::unique_ptr<task_body> held) try {
  assign_instances(touched, nullptr);
  if (touched.uses[0].ranges != nullptr) touched.uses[0].bind(lent);
  draft marker{graph_, operation_kind::marker, nullptr, {}};
  marker.node().body = held.release();
  record(marker, touched);
  return marker.launch();
} catch (const std::bad_alloc&) {
  give_up();
}

operation_ref planner::plan_grant(const device& on, footprint& touched, binding& lent,
                                  std::unique_ptr<task_body> body) try {
  const use& access = touched.uses[0];
  device_space* space = space_of(on);
  if (space == nullptr)
    fail("cannot lend a slice of \"{}\" to a queue of {}, which this flow does not use", access.data->name, on.name());
  try {
    space->meet(touched.demands());
  } catch (const out_of_memory& cause) {
    fail<out_of_memory>("there is no room to lend a slice of \"{}\": {}", access.data->name, cause.what());
  }
  assign_instances(touched, space);
  access.bind(lent);

  // It is not recorded as a write, or a refusal would spread its poison over the whole slice.
  draft grant{graph_, operation_kind::device_task, &space->runner(), "acquire " + access.data->name};
  grant.node().body = body.release();
  if (access.in != nullptr && access.writes()) access.in->await_users(grant, access.where);
  if (access.in != nullptr && access.reads()) access.in->read(grant, access.where);
  return grant.launch();
} catch (const std::bad_alloc&) {
  give_up();
}

const device_loan& planner::open_loan(const device& on, footprint& touched, const operation_ref& granting) try {
  const use& access = touched.uses[0];
  const device_loan& loan = loans_.emplace_back(device_loan{space_of(on), access, granting});
  if (access.in == nullptr) return loan;
  loan.space->fix(*access.in);
  crowded_.clear();
  if (access.writes()) {
    // No instance has these bytes until they come back, so nothing copies them or over them while they change.
    invalidate_elsewhere(access);
    access.in->invalidate(access.where);
  }
  clean_up(touched, loan.space);
  return loan;
} catch (const std::bad_alloc&) {
  give_up();
}

void planner::plan_return(const device_loan& loan, std::unique_ptr<task_body> body) {
  const use& access = loan.access;
  draft back{graph_, operation_kind::device_task, &loan.space->runner(), "release " + access.data->name};
  back.node().body = body.release();
  back.node().ends_loan = true;
  back.read_from(loan.granting);
  if (access.in != nullptr && access.writes()) access.in->write(back, access.where, access_mode::write);
  if (access.in != nullptr && !access.writes()) access.in->read(back, access.where);
  back.launch();
  if (access.in != nullptr) loan.space->unfix(*access.in);
  loans_.remove_if([&](const device_loan& each) { return &each == &loan; });
}

void planner::revalidate_read_loans() {
  for (const device_loan& each : loans_)
    if (each.access.in != nullptr && !each.access.writes()) each.access.in->revalidate(each.access.where);
}

}  // namespace ferry::detail
