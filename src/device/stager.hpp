#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "device/chunk_watch.hpp"
#include "device/driver.hpp"
#include "device/transfer.hpp"

namespace ferry::detail {

/// Copies between pageable host memory and one device, through a bounded ring of pinned memory. Each of its threads has
/// two slots of the ring, and fills or empties one while the device works on the other. Transfers are served oldest
/// first and wait for nothing else. Threads start when there is work for them.
class stager {
 public:
  enum class direction : std::uint8_t { upload, download };
  /// Called on one of the stager's threads, with the failure if there was one. It may not throw.
  using completion = std::function<void(std::exception_ptr)>;
  /// Called for each chunk that crosses the link, before the completion.
  using chunk_observer = chunk_watch::observer;

  static constexpr std::size_t slot_size = std::size_t{2} << 20U;

  explicit stager(device_state& device);
  stager(const stager&) = delete;
  stager& operator=(const stager&) = delete;
  ~stager();

  void submit(const transfer& what, direction way, completion ended, chunk_observer observe = {});
  /// Blocks until the transfer has ended. The calling thread does a small one itself.
  void carry_out(const transfer& what, direction way);

 private:
  struct job;
  struct chunk;
  class slot;

  [[nodiscard]] std::shared_ptr<job> make_job(transfer what, direction way, completion ended) const;
  /// With the mutex held.
  void start_queues();
  void work();
  std::optional<chunk> next_chunk(bool wait);
  void finish(const chunk& done, const std::exception_ptr& failure);

  device_state& device_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::shared_ptr<job>> jobs_;
  index_t chunks_waiting_ = 0;
  bool stopping_ = false;
  std::unique_ptr<queue_driver> uploads_, downloads_;
  chunk_watch upload_watch_, download_watch_;
  std::vector<std::unique_ptr<slot>> spare_slots_;  ///< for callers
  std::vector<std::thread> threads_;
};

}  // namespace ferry::detail
