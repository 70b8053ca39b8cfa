#include "flow/data_owner.hpp"
#include "flow/front/submission.hpp"

namespace ferry::detail {
namespace {

constexpr std::size_t most_tiles = 8;

bool is_bare_host_task(const task_request& task) {
  const task_options& options = task.options;
  return !task.has_queue_body && !options.where && !options.is_special && !options.group && options.tokens.empty();
}

bool is_ordered_box(const access_record& access) {
  const access_mode mode = access.mode;
  return !access.details && (mode == access_mode::read || mode == access_mode::update || mode == access_mode::write);
}

}  // namespace

bool submission::takes_shortcut(const task_request& task) {
  if (!is_bare_host_task(task) || task.accesses.size() > most_tiles || has_loans() || plans().checks()) return false;
  tile_use tiles[most_tiles];
  binding bindings[most_tiles];
  std::size_t count = 0;
  for (const access_record* access : task.accesses) {
    const data_owner* owner = access->slice.owner.get();
    if (owner == nullptr || owner->flow.get() != &flow_ || owner->alias_of || !is_ordered_box(*access)) return false;
    data_state& data = *owner->state;
    if (data.host.base == nullptr || !data.replicas.empty()) return false;

    const region where = data.shape.region_of(access->slice.ranges);
    tiles[count] = {data.host.settled_tile(where), access->mode};
    if (tiles[count].tile == nullptr) return false;
    data.bind(data.host, data.host.address_of(where), access->slice.ranges, bindings[count++]);
  }
  plans().plan_on_settled_tiles(task, {tiles, count}, bindings);
  return true;
}

}  // namespace ferry::detail
