// What a flow does when another user of one of its devices lacks memory.
#include "flow/flow_state.hpp"
#include "flow/turn.hpp"

namespace ferry::detail {

void flow_state::offer_idle_memory() {
  if (!setup_.devices.empty()) holder_.emplace([this](device_state& device) { spare_memory(device); });
}

void flow_state::spare_memory(device_state& device) {
  if (is_closed() || is_inside()) return;
  std::unique_lock lock{turns_, std::try_to_lock};
  if (!lock) return;
  const turn mine{*this, std::move(lock)};
  if (!engine_ || graph_.damaged()) return;
  try {
    engine_->plans().spare_memory(device);
  } catch (const std::bad_alloc&) {
    graph_.mark_damaged();
  }
}

}  // namespace ferry::detail
