// The interface that a back end implements. Every failure is thrown as a ferry::error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <ferry/device/buffer.hpp>
#include <ferry/device/memory.hpp>
#include <ferry/device/queue.hpp>

#include "device/pattern.hpp"
#include "device/transfer.hpp"

namespace ferry::detail {

class compiler_driver;

constexpr std::size_t aligned(std::size_t bytes) {
  return (bytes + memory_alignment - 1) / memory_alignment * memory_alignment;
}

/// A device's place on the PCI bus, laid out as OpenCL reports it.
struct bus_address {
  unsigned domain, bus, device, function;

  friend bool operator==(const bus_address&, const bus_address&) = default;
};

struct device_description {
  ferry::backend backend = backend::host;
  int ordinal = 0;
  std::string model;
  std::size_t memory = 0;
  int compute_units = 1;
  std::string uuid = {};  ///< tells that two back ends see the same hardware; empty if unknown
  bool is_cpu = false;    ///< it runs on the cores that the host already uses
  bool has_shared_memory = true;
  bool copies_any_memory = false;  ///< a linear copy is as fast with ordinary memory as with pinned
  bool reaches_kin = true;         ///< its queues copy the memory of its back end's other devices
  std::size_t largest_allocation = SIZE_MAX;
  std::size_t alignment = memory_alignment;  ///< of the parts that a flow cuts from an allocation
  std::optional<bus_address> bus = {};
};

/// Vendors spell one GPU's UUID differently for each of their APIs. Within one back end, parts of a GPU share its
/// address.
inline bool is_same_hardware(const device_description& one, const device_description& other) {
  return (!one.uuid.empty() && one.uuid == other.uuid) ||
         (one.backend != other.backend && one.bus && one.bus == other.bus);
}

/// Stands for the work before its latest recording. A wait that a queue has enqueued outlasts a new recording.
class event_driver {
 public:
  virtual ~event_driver() = default;

  /// Both throw device_fault if the device has failed.
  virtual bool done() = 0;
  virtual void wait() = 0;
  /// For two timed events that are done.
  virtual double seconds_since(event_driver& start) = 0;
  virtual void* native() { return nullptr; }
};

/// Any thread may call any member at any time. Destruction need not wait for the work.
class queue_driver {
 public:
  virtual ~queue_driver() = default;

  /// One axis, or two with positive strides. Each side is pinned memory or that of any device of this back end.
  virtual void copy(const transfer& what) = 0;
  /// Any transfer between memories that this device reaches, in a number of operations that does not depend on its
  /// strides.
  virtual void copy_strided(const transfer& what) = 0;
  /// Repeats a pattern over the destination of a transfer, each run of which holds a whole number of them. The memory
  /// is this device's own, or pinned or shared memory of this back end.
  virtual void fill(const transfer& where, const pattern& value) = 0;
  /// A kernel. Only back ends that run them on CPU threads take this.
  virtual void run(std::unique_ptr<host_work> work) = 0;
  /// Calls `function(argument)` on any thread, in the queue's order. A device that has failed may leave it out.
  virtual void call(void (*function)(void*), void* argument) = 0;
  /// For shared memory. The destination is the host or a device of this back end.
  virtual void prefetch(const void* /*memory*/, std::size_t /*bytes*/, const device_description& /*to*/) {}

  /// The event must be of this device; the one to wait for may be of any device of this back end.
  virtual void record(event_driver& event) = 0;
  virtual void wait_for(event_driver& event) = 0;

  /// Both throw device_fault if the device has failed; wait() does so only when the queue touches no more memory.
  virtual bool idle() = 0;
  virtual void wait() = 0;
  virtual void* native() { return nullptr; }
};

/// Captured work. One thread uses it at a time.
class graph_driver {
 public:
  virtual ~graph_driver() = default;

  /// Enqueues all of it on a queue of its device, and after its own earlier launches.
  virtual void launch(queue_driver& on) = 0;
};

/// Takes down steps of work without running them. Only the thread that made it uses it. Destroying it ends the capture.
class capture_driver {
 public:
  struct outcome {
    std::unique_ptr<graph_driver> graph;  ///< null if a graph would not repeat the work rightly
    std::size_t culprit = SIZE_MAX;       ///< the step to blame for that, if there is one
  };

  virtual ~capture_driver() = default;

  /// Whether it may be asked for more than one queue.
  [[nodiscard]] virtual bool can_branch() const { return true; }
  /// A queue that takes down its copies, fills and kernels, in its order, and is asked for nothing else.
  virtual std::unique_ptr<queue_driver> make_queue() = 0;
  /// Makes the queue's later work follow a step, counted from 0, of another queue.
  virtual void follow(queue_driver& on, std::size_t step) = 0;
  /// Ends the next step, which is what the queue has taken since its last one. False if the step spoiled the capture.
  virtual bool end_step(queue_driver& on) = 0;
  /// Whether calls of the vendor's API on this thread that a graph would not repeat spoil the capture. At first not.
  virtual void be_strict(bool /*strict*/) noexcept {}
  virtual outcome finish() = 0;
};

/// Device memory that other processes of this machine can map, or such a mapping. The mappings must end first.
class ipc_driver {
 public:
  virtual ~ipc_driver() = default;

  void* memory = nullptr;
  std::string handle;  ///< what another process needs to map it; empty for a mapping
};

/// Any thread may call any member. Nothing starts on the device before the first allocation, queue or event.
class device_driver {
 public:
  explicit device_driver(device_description what) : description(std::move(what)) {}
  virtual ~device_driver() = default;

  /// Tells it that it is among the devices that this process has been given. Starts nothing.
  virtual void expect_use() {}

  /// Null if there is no room.
  virtual void* allocate(std::size_t bytes, memory_kind kind) = 0;
  virtual void release(void* memory, std::size_t bytes, memory_kind kind) noexcept = 0;
  /// What is left of the device's memory after all its users, other processes included.
  virtual std::size_t free_memory() = 0;

  /// Both give null if the back end has no such memory, or refuses. A mapping is only read.
  virtual std::unique_ptr<ipc_driver> make_ipc_memory(std::size_t /*bytes*/) { return nullptr; }
  virtual std::unique_ptr<ipc_driver> map_ipc_memory(std::string_view /*handle*/, std::size_t /*bytes*/) {
    return nullptr;
  }

  /// Makes host memory as good as pinned memory. Returns false if this back end has no way to.
  virtual bool pin(const void* /*memory*/, std::size_t /*bytes*/) { return true; }
  virtual void unpin(const void* /*memory*/) noexcept {}
  /// For shared memory. The advice is about the host or a device of this back end.
  virtual void advise(const void* /*memory*/, std::size_t /*bytes*/, advice /*what*/,
                      const device_description& /*about*/) {}

  virtual std::unique_ptr<queue_driver> make_queue(queue_priority priority) = 0;
  virtual std::unique_ptr<event_driver> make_event(event_timing timing) = 0;
  /// For the program's own queues and events, which stay its own. Only vendors' back ends are asked.
  virtual std::unique_ptr<queue_driver> wrap_queue(void* /*native*/) { return nullptr; }
  virtual std::unique_ptr<event_driver> wrap_event(void* /*native*/) { return nullptr; }

  /// Null if the device runs no source kernels.
  virtual compiler_driver* compiler() { return nullptr; }

  [[nodiscard]] virtual bool can_capture() const { return false; }
  /// With the device current, which it stays for as long as the capture lives.
  virtual std::unique_ptr<capture_driver> begin_capture() { return nullptr; }

  /// The vendor's context.
  virtual void* native() { return nullptr; }
  /// Blocks until the work of queues that Ferry does not know has ended too, where the back end can tell.
  virtual void wait_for_all() {}
  /// The same for only the queues that native calls use when they name none.
  virtual void wait_for_default_queues() {}

  /// Whether copy_strided may touch the memory of `peer`, another device of this back end. Sets that up if it can.
  virtual bool reaches(device_driver& peer) = 0;

  /// Makes the device current on this thread. Returns what leave() needs to undo that.
  virtual void* enter() { return nullptr; }
  virtual void leave(void* /*previous*/) noexcept {}

  const device_description description;
};

/// What a module with a vendor's back end provides.
class backend_driver {
 public:
  struct foreign_memory {
    int ordinal;
    memory_kind kind;
  };

  virtual ~backend_driver() = default;

  /// Throws, with the reason, if there are none.
  virtual std::vector<std::unique_ptr<device_driver>> make_devices() = 0;
  /// For a back end whose devices are each in one of many contexts. `context` is what device_driver::native would give.
  virtual bool is_in(device_driver& /*device*/, const void* /*context*/) { return false; }
  virtual std::unique_ptr<device_driver> make_device_in(const void* /*context*/, int /*ordinal*/) { return nullptr; }
  /// Versions, for people.
  virtual std::string describe() = 0;
  /// Recognises memory that the program got from the vendor's API. Creates no context.
  virtual std::optional<foreign_memory> locate(const void* address) = 0;
};

}  // namespace ferry::detail
