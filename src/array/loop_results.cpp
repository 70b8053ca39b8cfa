#include <ferry/array/loops/results.hpp>

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include <ferry/device/buffer.hpp>
#include <ferry/device/copy.hpp>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "device/device_state.hpp"
#include "device/queue_state.hpp"
#include "device/view_transfer.hpp"

namespace ferry::detail {
namespace {

struct give_back {
  void operator()(std::byte* block) const { owner.state().workspaces().release(block); }
  device owner;
};
using workspace = std::unique_ptr<std::byte, give_back>;

/// What a queue keeps for its loops. Memory that is replaced goes back to its pool only after the queue's work.
struct loop_memory {
  explicit loop_memory(queue& owner) : parts(nullptr, {owner.device()}), stand_in(owner.device(), 0) {}

  workspace parts;  ///< the count of arrivals comes first
  std::size_t bytes_of_parts = 0;
  std::vector<workspace> outgrown;  ///< those that a graph still uses
  buffer stand_in;
};

void grow_workspace(queue& on, loop_memory& memory, std::size_t bytes_of_parts) {
  const capture_pause first_use;
  device_state& owner = on.device().state();
  workspace larger{static_cast<std::byte*>(owner.workspaces().allocate(memory_alignment + bytes_of_parts)),
                   {on.device()}};
  const auto zero_arrivals = [&](queue& by) { ferry::fill(by, view<std::byte>(larger.get(), {sizeof(unsigned)}), {}); };
  if (on.state().is_captured()) {
    on_spare_queue(owner, zero_arrivals);  // every loop leaves the count at 0, so no launch need repeat this
    memory.outgrown.push_back(std::move(memory.parts));
  } else {
    zero_arrivals(on);
  }
  memory.parts = std::move(larger);
  memory.bytes_of_parts = bytes_of_parts;
}

}  // namespace

loop_workspace workspace_of(queue& on, std::size_t bytes_of_parts) {
  loop_memory& memory = attachment<loop_memory>(on);
  if (!memory.parts || memory.bytes_of_parts < bytes_of_parts)
    grow_workspace(on, memory, std::bit_ceil(bytes_of_parts));
  return {reinterpret_cast<unsigned*>(memory.parts.get()), memory.parts.get() + memory_alignment};
}

void check_result(const queue& on, std::string_view label, const erased_view& result) {
  if (std::ranges::count(shape_of(result), 1) != result.rank)
    fail("the result of \"{}\" must have one element, but has {}", label, shape_text(shape_of(result)));
  if (result.data == nullptr) fail("the result of \"{}\" is a view whose pointer is null", label);

  const location where = locate(result.data);
  const device_state& device = on.device().state();
  const bool is_mapped = where.kind != memory_kind::device && device.is_kin_of(*where.owner);
  if (device.is_host() ? where.on_host() : where.owner == &device || is_mapped) return;
  fail("the result of \"{}\" lives on {}, where kernels on {} cannot write; pass a variable, or memory of that device",
       label, where.owner->name(), device.name());
}

void* stand_in_for(queue& on, void* variable, std::size_t bytes) {
  if (on.state().is_captured()) on.wait();  // refused, before the loop can take the variable's address
  if (on.device().state().runs_host_code()) return variable;
  buffer& memory = attachment<loop_memory>(on).stand_in;
  if (memory.size() < bytes) memory = buffer{on.device(), aligned(bytes), memory_kind::pinned};
  return memory.data();
}

void collect(queue& on, void* variable, const void* stand_in, std::size_t bytes) {
  if (on.device().backend() != backend::host) on.wait();
  if (stand_in != variable) std::memcpy(variable, stand_in, bytes);
}

}  // namespace ferry::detail
