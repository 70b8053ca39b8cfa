#include <ferry/device/memory.hpp>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "device/capture_watch.hpp"
#include "device/device_state.hpp"
#include "device/host_call.hpp"
#include "device/live_queues.hpp"
#include "device/location.hpp"
#include "device/queue_state.hpp"

namespace ferry {
namespace {

const void* last_of(const void* memory, std::size_t bytes) {
  if (memory == nullptr || bytes > UINTPTR_MAX - reinterpret_cast<std::uintptr_t>(memory))
    detail::fail("{} at the address {} is not memory", detail::size_text(bytes), memory);
  return static_cast<const std::byte*>(memory) + (bytes - 1);
}

detail::device_state& owner_of_shared(const void* memory, std::size_t bytes, const device& other, const char* call) {
  const std::optional<detail::location> found = detail::locate(memory, last_of(memory, bytes));
  // The host's shared memory is ordinary memory.
  if (!found || (found->kind != memory_kind::shared && !(found->owner->is_host() && other == host())))
    detail::fail("{} needs a range within one allocation of shared memory; see memory_kind::shared", call);
  if (other != host() && !other.state().is_kin_of(*found->owner))
    detail::fail("{} names {}, but the memory is shared with {}", call, other.name(), found->owner->name());
  return *found->owner;
}

struct registration {
  explicit registration(const device& for_device) : owner(for_device) { ++detail::live_pins; }
  registration(const registration&) = delete;
  registration& operator=(const registration&) = delete;
  ~registration() {
    const detail::capture_pause paused = detail::spoil_capture();
    if (is_pinned) {
      try {
        detail::await_quietly(detail::work_in_flight());
      } catch (...) {  // NOLINT(bugprone-empty-catch): the driver waits too
      }
      owner.state().driver().unpin(claimed);
    }
    if (claimed != nullptr) detail::forget_location(claimed);
    --detail::live_pins;
  }

  device owner;
  const void* claimed = nullptr;
  bool is_pinned = false;
};

}  // namespace

memory_location location_of(const void* address) {
  const detail::location found = detail::locate(address);
  return {device{found.owner->shared_from_this()}, found.kind};
}

pin::pin(const device& for_device, const void* memory, std::size_t bytes) {
  detail::refuse_in_host_call_or_capture("pin memory");
  if (bytes == 0 || for_device == host()) return;
  const void* last = last_of(memory, bytes);
  const auto made = std::make_shared<registration>(for_device);
  if (detail::locate_foreign(memory) || detail::locate_foreign(last) ||
      !detail::claim_location(memory, bytes, {&for_device.state(), memory_kind::pinned}, made)) {
    detail::fail("cannot pin {} for {}: some of it is pinned already, or is not the host's", detail::size_text(bytes),
                 for_device.name());
  }
  made->claimed = memory;
  made->is_pinned = for_device.state().driver().pin(memory, bytes);
  if (made->is_pinned) registration_ = made;
}

void advise(const void* shared, std::size_t bytes, advice what, const device& about) {
  if (bytes != 0)
    owner_of_shared(shared, bytes, about, "advise").driver().advise(shared, bytes, what, about.state().description());
}

void prefetch(queue& on, const void* shared, std::size_t bytes, const device& to) {
  if (bytes == 0) return;
  owner_of_shared(shared, bytes, to, "prefetch");
  owner_of_shared(shared, bytes, on.device(), "prefetch");
  on.state().driver->prefetch(shared, bytes, to.state().description());
}

}  // namespace ferry
