#include "device/copy_engine.hpp"

#include "device/capture_watch.hpp"
#include "device/device_state.hpp"

namespace ferry::detail {
namespace {

// A copy engine moves rows at a fixed cost each, so short ones are better gathered by a kernel; and each call has a
// fixed cost, so small planes are too.
constexpr std::size_t shortest_pitched_row = 256;
constexpr std::size_t smallest_pitched_plane = std::size_t{256} << 10U;
constexpr index_t longest_pitch = 0x7fffffff;

bool can_be_pitched(const transfer& what) {
  const auto is_pitch = [&](index_t stride) { return what.axes[0].extent <= stride && stride <= longest_pitch; };
  return is_pitch(what.axes[1].to_stride) && is_pitch(what.axes[1].from_stride);
}

bool is_fast_when_pitched(const transfer& what) {
  const std::size_t plane = what.run() * static_cast<std::size_t>(what.axes[1].extent);
  return can_be_pitched(what) && what.run() >= shortest_pitched_row &&
         (what.rank == 2 || plane >= smallest_pitched_plane);
}

/// Peer access leaves out what the program got from cudaMallocAsync or cuMemCreate, so no foreign memory counts.
bool reaches(device_state& device, const location& side) {
  return side.on_host() || side.owner == &device || (device.driver().reaches(side.owner->driver()) && !side.foreign);
}

/// CUDA's copy from host to host makes its caller wait for the stream, and HIP promises no better.
bool copy_call_would_block(const device_state& device, const location& to, const location& from) {
  return to.kind == memory_kind::pinned && from.kind == memory_kind::pinned &&
         (device.backend() == backend::cuda || device.backend() == backend::hip);
}

}  // namespace

bool copies_directly(const device_state& device, const location& memory) {
  return device.is_host() ? memory.on_host() : device.is_kin_of(*memory.owner);
}

bool takes_few_calls(device_state& device, const transfer& what, const location& to, const location& from) {
  return what.rank == 1 || (what.rank == 2 && can_be_pitched(what)) || is_fast_when_pitched(what) ||
         (reaches(device, to) && reaches(device, from));
}

void enqueue_transfer(device_state& device, queue_driver& queue, const transfer& what, const location& to,
                      const location& from) {
  // Asked even for a linear copy, since asking sets up the fast path between peers.
  const bool kernel_can = reaches(device, to) && reaches(device, from);
  if (copy_call_would_block(device, to, from)) return queue.copy_strided(what);
  if (what.rank == 1) return queue.copy(what);

  const bool within_one_memory = &to.holder() == &from.holder();
  if (kernel_can && (within_one_memory || !is_fast_when_pitched(what))) return queue.copy_strided(what);
  what.for_each_part(can_be_pitched(what) ? 2 : 1, [&](const transfer& part) { queue.copy(part); });
}

void count_transfer(std::size_t bytes, const location& to, const location& from) {
  if (&to.holder() == &from.holder()) return;
  if (capture_watch* watch = capture_watch::current()) return watch->add_traffic(to.holder(), from.holder(), bytes);
  to.holder().counters().bytes_in.add(bytes);
  from.holder().counters().bytes_out.add(bytes);
}

}  // namespace ferry::detail
