#pragma once

#include <list>
#include <span>
#include <string_view>
#include <vector>

#include <ferry/flow/task.hpp>

#include "device/statistics.hpp"
#include "flow/plan/footprint.hpp"
#include "flow/plan/placement.hpp"
#include "flow/run/exclusions.hpp"

namespace ferry::detail {

/// An accelerator as the planner sees it.
struct planned_device {
  ferry::device device;
  executor* runner;
  std::size_t memory_limit;
};

/// A slice that is lent to one of the program's queues. Its instance stays where it is meanwhile.
struct device_loan {
  device_space* space;
  use access;
  operation_ref granting;
};

/// A read, update or write of an instance::settled_tile on the host, whose array is on no device.
struct tile_use {
  fragment* tile;
  access_mode mode;
};

struct planned_task {
  operation_ref operation;
  device_space* space;  ///< null for the host
};

/// Lowers tasks, in program order, into operations of a graph: it picks devices, instances and addresses, and derives
/// copies and edges. It runs nothing itself, and one thread at a time uses it.
class planner {
 public:
  planner(graph& operations, executor& host_runner, int workers, std::span<const planned_device> devices);

  [[nodiscard]] placement& places() { return placement_; }
  /// Whether it guards each task, for FERRY_CHECK.
  [[nodiscard]] bool checks() const { return checks_; }

  data_state& create(const std::string& name, const data_shape& shape);
  /// Throws if the memory is of a device that is not among the planner's.
  data_state& adopt(const std::string& name, const data_shape& shape, const erased_view& memory);
  data_state& create_token(const std::string& name);
  /// Its contents are forgotten. Pending operations keep the memory of created data alive.
  void remove_data(data_state& data);

  /// If this throws, the task has had no effect, or the graph is damaged.
  planned_task plan_task(const task_request& task, footprint& touched);
  /// What plan_task comes to for a host body that has no options but a priority, at half the cost.
  [[gnu::flatten]] void plan_on_settled_tiles(const task_request& task, std::span<const tile_use> tiles,
                                              const binding* bindings);
  /// Whether a task is pending that is detached, or may have a child that is.
  [[nodiscard]] bool may_await_program();
  /// Plans one access by the program itself, on the host. It may go ahead when the marker has finished, which ends
  /// `held`.
  operation_ref plan_loan(footprint& touched, binding& lent, std::unique_ptr<task_body> held = {});
  /// Does nothing if there is no room.
  void prefetch(const device& to, footprint& touched);
  /// With `keeps_memory`, instances that are left empty stay where they are, as a graph needs them to.
  void discard(footprint& touched, bool keeps_memory);

  /// A message has one use, and takes two calls. It stays on the device that has its bytes, or had them last. Other
  /// bytes arrive on `wanted_on`, if that has room.
  void find_instance_for_message(footprint& touched, device_space* wanted_on);
  /// With an `ender`, it is an operation of a device.
  void plan_message(footprint& touched, executor& runner, executor* ender, std::string_view label,
                    std::unique_ptr<task_body> body);
  /// Like discard, for bytes that have changed on another rank. It also frees the pages of created data.
  void forget(data_state& data, const region& part, bool keeps_memory);

  /// Host tasks that need no planning go between these. They follow the marker that the first returns.
  operation_ref open_stretch(footprint& touched);
  [[nodiscard]] draft draft_on_host(std::string_view label);
  void close_stretch(footprint& touched, std::span<const operation_ref> last);

  /// A loan to a queue of a device takes three calls. The first plans a device task that runs `body` when the access
  /// may go ahead; the second follows at once, unless that task was skipped; the third plans a task that ends it.
  operation_ref plan_grant(const device& on, footprint& touched, binding& lent, std::unique_ptr<task_body> body);
  const device_loan& open_loan(const device& on, footprint& touched, const operation_ref& granting);
  void plan_return(const device_loan& loan, std::unique_ptr<task_body> body);
  /// Undoes hand_back() for the slices that queues are still reading.
  void revalidate_read_loans();

  /// Plans the copies that make all adopted memory current.
  void write_back();
  void write_back(data_state& adopted);
  /// After those and rest(): forgets all other copies of adopted data, and its poison.
  void hand_back();
  /// Tells it that no operation is pending. Instances that failed copies have spoiled are then put right.
  void rest();
  /// For another user of the device, which lacks memory.
  void spare_memory(const device_state& on);
  /// Whether rest() has found poison since the last hand_back().
  [[nodiscard]] bool may_be_poisoned() const { return may_be_poisoned_; }

 private:
  [[nodiscard]] device_space* space_of(const device& wanted);
  site find_room(const task_request& task, footprint& touched);
  void assign_instances(footprint& touched, device_space* space);
  [[nodiscard]] static bool try_to_make_room(device_space& space, footprint& touched);
  void bind(const footprint& touched);
  void record(draft& operation, const footprint& touched);
  void enter_groups(draft& task, const footprint& touched);
  void extend_groups(const operation_ref& task, const footprint& touched);
  void invalidate_elsewhere(const use& written);
  void clean_up(footprint& touched, device_space* space);
  void count_uses(std::size_t of_one_task);
  void tidy();
  /// Rethrows a failure of the host's allocator, which may have left any map half changed.
  [[noreturn]] void give_up();

  graph& graph_;
  executor& host_runner_;
  device_counters& host_counters_;
  std::list<data_state> data_;
  std::list<device_space> spaces_;
  placement placement_;
  exclusions exclusions_;
  std::list<device_loan> loans_;
  user_list open_ended_;  ///< nested and detached tasks
  std::vector<binding> bindings_;
  std::vector<const use*> crowded_;  ///< writes of the current task that met many replicas
  std::size_t uses_until_tidy_;
  bool may_be_poisoned_ = false;
  const bool checks_;
};

}  // namespace ferry::detail
