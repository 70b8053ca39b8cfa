#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <string>

#include <ferry/core/error.hpp>

#include "device/capture_lock.hpp"
#include "device/driver.hpp"
#include "device/memory_pool.hpp"
#include "device/queue_timer.hpp"
#include "device/spare_queue.hpp"
#include "device/statistics.hpp"

namespace ferry::detail {

class stager;

/// What all handles to one device share. Any thread may use it.
class device_state : public std::enable_shared_from_this<device_state> {
 public:
  explicit device_state(std::unique_ptr<device_driver> driver);
  ~device_state();

  [[nodiscard]] device_driver& driver() const { return *driver_; }
  [[nodiscard]] const device_description& description() const { return driver_->description; }
  [[nodiscard]] ferry::backend backend() const { return description().backend; }
  [[nodiscard]] bool is_host() const { return backend() == backend::host; }
  /// Whether its queues take the other's own, pinned and shared memory.
  [[nodiscard]] bool is_kin_of(const device_state& other) const {
    return this == &other || (backend() == other.backend() && description().reaches_kin);
  }
  /// Whether its kernels are C++ that threads of the host call.
  [[nodiscard]] bool runs_host_code() const { return runs_kernels(backend(), ferry::backend::host); }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::size_t memory_limit() const;

  [[nodiscard]] memory_pool& pool(memory_kind kind) { return pools_[static_cast<std::size_t>(kind)]; }
  /// For the small workspaces of queues, which must not take room that a flow has counted on.
  [[nodiscard]] memory_pool& workspaces() { return workspaces_; }
  [[nodiscard]] spare_queues& spares() { return spares_; }
  [[nodiscard]] stager& staging() const { return *stager_; }
  [[nodiscard]] device_counters& counters() const { return *counters_; }
  [[nodiscard]] capture_turns& turns() { return turns_; }
  [[nodiscard]] device_clock& clock() { return clock_; }

  [[nodiscard]] bool lost() const { return lost_.load(std::memory_order_acquire); }
  /// Why the device was lost.
  [[nodiscard]] const std::string& fault() const { return fault_; }
  void lose(const std::string& cause);

  /// Makes a call that waits for the device or asks about its work, and remembers a fault that it finds.
  template <class Call>
  auto watching(Call call) {
    try {
      return call();
    } catch (const device_fault& found) {
      lose(found.what());
      throw;
    }
  }

 private:
  std::unique_ptr<device_driver> driver_;
  std::string name_;
  std::shared_ptr<device_counters> counters_;
  capture_turns turns_;
  std::once_flag losing_;
  std::string fault_;
  std::atomic<bool> lost_ = false;
  std::array<memory_pool, 3> pools_;
  memory_pool workspaces_{*this, memory_kind::device, memory_pool::bound::by_hardware};
  spare_queues spares_;
  device_clock clock_;
  std::unique_ptr<stager> stager_;
};

}  // namespace ferry::detail
