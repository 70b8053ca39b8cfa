#include "flow/plan/planner.hpp"

#include <algorithm>

#include "core/configuration.hpp"
#include "core/fail.hpp"
#include "device/device_state.hpp"
#include "device/view_transfer.hpp"
#include "flow/check/guard.hpp"
#include "flow/front/attach.hpp"
#include "flow/plan/coherence.hpp"

namespace ferry::detail {
namespace {

constexpr std::size_t fewest_uses_between_tidies = std::size_t{1} << 18U;
/// More than a tile has neighbours in three dimensions.
constexpr std::size_t crowd = 32;

std::list<device_space> make_spaces(graph& operations, std::span<const planned_device> devices) {
  std::list<device_space> spaces;
  for (const planned_device& each : devices)
    spaces.emplace_back(operations, each.device, *each.runner, each.memory_limit);
  return spaces;
}

struct memory_keeper final : task_body {
  explicit memory_keeper(std::shared_ptr<void> held) : memory(std::move(held)) {}
  void run(queue& /*on*/, std::string_view /*label*/) override {}
  std::shared_ptr<void> memory;
};

}  // namespace

planner::planner(graph& operations, executor& host_runner, int workers, std::span<const planned_device> devices)
    : graph_(operations),
      host_runner_(host_runner),
      host_counters_(host().state().counters()),
      spaces_(make_spaces(operations, devices)),
      placement_(spaces_, workers),
      uses_until_tidy_(fewest_uses_between_tidies),
      checks_(current_configuration()->check) {}

void planner::give_up() {
  graph_.mark_damaged();
  throw;
}

device_space* planner::space_of(const device& wanted) {
  const auto found = std::ranges::find(spaces_, wanted, &device_space::device);
  return found != spaces_.end() ? &*found : nullptr;
}

data_state& planner::create(const std::string& name, const data_shape& shape) {
  data_state& added = data_.emplace_back(name, shape);
  added.entry = std::prev(data_.end());
  return added;
}

data_state& planner::create_token(const std::string& name) {
  const index_t one = 1;
  data_state& added = create(name, data_shape::of_new(name, {nullptr, &one, nullptr, 1, 1}, 1, layout::row_major));
  added.host.revalidate(added.host.where());
  return added;
}

data_state& planner::adopt(const std::string& name, const data_shape& shape, const erased_view& memory) {
  const location where =
      is_empty(memory) ? location{&host().state()} : locate(memory, fmt::format("adopt as \"{}\"", name).c_str());
  device_space* space = where.kind != memory_kind::pinned ? space_of(device{where.owner->shared_from_this()}) : nullptr;
  if (space == nullptr && !where.on_host()) {
    fail(
        "cannot adopt \"{}\": it is memory of {}, which this flow does not use; see FERRY_DEVICES and "
        "flow_options::devices",
        name, where.owner->name());
  }
  data_state& added = data_.emplace_back(name, shape, memory, where, space);
  added.entry = std::prev(data_.end());
  return added;
}

void planner::remove_data(data_state& data) {
  for (instance* each : data.all_replicas())
    if (!each->is_fixed()) each->space->drop(*each);
  if (const std::vector<operation_ref> users = data.users(); !users.empty())
    graph_.join(users, std::make_unique<memory_keeper>(data.host_memory));
  data_.erase(data.entry);
  if (graph_.finished() != graph_.submitted()) return;
  for (device_space& each : spaces_) each.shrink();
}

planned_task planner::plan_task(const task_request& task, footprint& touched) try {
  if (touched.is_unordered()) touched.settle_modes();
  const site chosen = find_room(task, touched);
  const bool on_host = chosen.space == nullptr;
  assign_instances(touched, chosen.space);
  bind(touched);

  draft operation{graph_, on_host ? operation_kind::host_task : operation_kind::device_task,
                  on_host ? &host_runner_ : &chosen.space->runner(), task.label};
  auto& node = operation.node();
  node.body = task.make_body(task.context, !on_host || !task.has_host_body, bindings_.data(), node.body_storage);
  node.priority = task.options.priority;
  node.cost = chosen.cost;
  node.expected_end = chosen.expected_end;
  if (checks_ && !task.options.is_special) guard(node, touched, bindings_.data());
  if (task.options.is_special || task.options.group) attach(node, task.options, touched, bindings_.data());
  if (touched.is_unordered()) enter_groups(operation, touched);
  record(operation, touched);
  const operation_ref planned = operation.launch();
  if (task.options.is_special && !task.options.is_piece) open_ended_.add(planned);
  if (touched.is_unordered()) extend_groups(planned, touched);
  (on_host ? host_counters_ : chosen.space->device().state().counters()).tasks.add(1);
  clean_up(touched, chosen.space);
  return {planned, chosen.space};
} catch (const std::bad_alloc&) {
  give_up();
}

void planner::bind(const footprint& touched) {
  if (bindings_.size() < touched.uses.size()) bindings_.resize(touched.uses.size());
  binding* next = bindings_.data();
  for (const use& each : touched.uses)
    if (each.ranges != nullptr) each.bind(*next++);
}

site planner::find_room(const task_request& task, footprint& touched) {
  for (site chosen = placement_.choose(task, touched);;) {
    try {
      if (chosen.space != nullptr) chosen.space->meet(touched.demands());
      return chosen;
    } catch (const out_of_memory& cause) {
      // Others may be holding the device's memory.
      const std::optional<site> other = placement_.choose_again(task, touched, chosen);
      if (!other) fail<out_of_memory>("task \"{}\" has no room for its data: {}", task.label, cause.what());
      chosen = *other;
    } catch (const device_fault& cause) {
      chosen.space->device().state().lose(cause.what());
      const std::optional<site> other = placement_.choose_again(task, touched, chosen);
      if (!other) fail<device_fault>("task \"{}\" cannot be placed: {}", task.label, cause.what());
      chosen = *other;
    }
  }
}

void planner::assign_instances(footprint& touched, device_space* space) {
  const auto needs_copies = [](const use& each) {
    return each.in != nullptr && each.reads() && !each.data->replicas.empty();
  };
  for (use& each : touched.uses) {
    if (each.where.empty()) continue;
    each.in = space != nullptr ? touched.demands()[each.demand].met_by : &each.data->for_host();
    if (needs_copies(each)) gather_slivers(graph_, *each.in, each.where);
  }
  for (const use& each : touched.uses)
    if (needs_copies(each)) fetch(graph_, *each.in, each.where);
}

void planner::record(draft& operation, const footprint& touched) {
  crowded_.clear();
  // Pure writes come last, since they would hide the writers whose poison the other uses must take.
  for (const use& each : touched.uses) {
    if (each.in == nullptr) continue;
    if (each.mode == access_mode::read) each.in->read(operation, each.where);
    if (each.mode == access_mode::update) each.in->write(operation, each.where, each.mode);
  }
  for (const use& each : touched.uses) {
    if (each.in == nullptr || !each.writes() || each.is_unordered()) continue;
    if (!each.reads()) each.in->write(operation, each.where, access_mode::write);
    if (!each.data->replicas.empty()) invalidate_elsewhere(each);
  }
}

void planner::invalidate_elsewhere(const use& written) {
  if (written.in->space != nullptr) written.data->host.invalidate(written.where);
  std::size_t met = 0;
  written.data->visit_replicas(written.where, [&](instance& each, const region& overlap) {
    if (&each != written.in) each.invalidate(overlap);
    ++met;
  });
  if (met > crowd) crowded_.push_back(&written);
}

void planner::clean_up(footprint& touched, device_space* space) {
  for (const use& each : touched.uses)
    if (each.in != nullptr) each.in->summarise(graph_);

  // Instances that hold nothing would slow down every later access that overlaps them.
  for (; !crowded_.empty(); crowded_.pop_back()) {
    std::vector<instance*> empty;
    crowded_.back()->data->visit_replicas(crowded_.back()->where, [&](instance& each, const region& /*overlap*/) {
      const bool in_use = std::ranges::find(touched.uses, &each, &use::in) != touched.uses.end();
      if (each.valid_bytes() == 0 && !in_use && !each.is_fixed()) empty.push_back(&each);
    });
    for (instance* each : empty) each->space->drop(*each);
  }
  if (space != nullptr)
    for (const demand& each : touched.demands())
      if (each.is_new) space->absorb_into(*each.met_by);

  count_uses(touched.uses.size());
}

void planner::count_uses(std::size_t of_one_task) {
  if (uses_until_tidy_ <= 1 + of_one_task) return tidy();
  uses_until_tidy_ -= 1 + of_one_task;
}

void planner::plan_on_settled_tiles(const task_request& task, std::span<const tile_use> tiles,
                                    const binding* bindings) {
  draft operation{graph_, operation_kind::host_task, &host_runner_, task.label};
  auto& node = operation.node();
  node.body = task.make_body(task.context, false, bindings, node.body_storage);
  node.priority = task.options.priority;
  for (const tile_use& each : tiles) {
    if (each.mode == access_mode::read) each.tile->read(operation);
    if (each.mode == access_mode::update) each.tile->write(operation, each.mode, true);
  }
  for (const tile_use& each : tiles)  // last, as in record
    if (each.mode == access_mode::write) each.tile->write(operation, each.mode, true);
  operation.launch();
  host_counters_.tasks.add(1);
  count_uses(tiles.size());
}

[[gnu::noinline]] void planner::tidy() try {
  std::vector<operation_ref> poisoned_writers;
  std::size_t fragments = 0;
  const auto tidy_one = [&](instance& each, const region& /*all*/) {
    each.tidy(graph_, poisoned_writers);
    fragments += each.fragments().fragments();
  };
  for (data_state& each : data_) {
    if (each.host.where().empty()) continue;
    tidy_one(each.host, each.host.where());
    each.visit_replicas(each.host.where(), tidy_one);
    each.past_users.prune();
  }
  for (const device_loan& each : loans_) poisoned_writers.push_back(each.granting);
  graph_.keep_poison_of(poisoned_writers);
  uses_until_tidy_ = std::max(fewest_uses_between_tidies, 16 * fragments);
} catch (const std::bad_alloc&) {
  give_up();
}

void planner::write_back() {
  for (data_state& each : data_)
    if (each.adopted) write_back(each);
}

void planner::write_back(data_state& adopted) try {
  if (adopted.home) return fetch(graph_, *adopted.home, adopted.home->where());
  for (instance* each : adopted.all_replicas()) hand_over(graph_, adopted.host, *each);
} catch (const std::bad_alloc&) {
  give_up();
}

void planner::hand_back() try {
  const bool poisoned = std::exchange(may_be_poisoned_, false);
  for (data_state& each : data_) {
    if (!each.adopted || each.host.where().empty()) continue;
    for (instance* replica : each.all_replicas()) {
      if (!replica->is_fixed()) {
        replica->space->drop(*replica);
      } else if (!replica->is_home()) {
        replica->invalidate(replica->where());
      }
    }
    if (each.home) each.host.invalidate(each.host.where());
    if (poisoned) each.original().forget_writers();
  }
  for (device_space& each : spaces_) each.shrink();
} catch (const std::bad_alloc&) {
  give_up();
}

void planner::spare_memory(const device_state& on) {
  for (device_space& each : spaces_)
    if (&each.device().state() == &on) each.spare_memory();
}

void planner::rest() try {
  placement_.reset_backlogs();
  if (!graph_.failures().take_news()) return;
  may_be_poisoned_ = true;
  for (data_state& each : data_) heal(graph_, each);
} catch (const std::bad_alloc&) {
  give_up();
}

}  // namespace ferry::detail
