#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include <ferry/device/buffer.hpp>
#include <ferry/device/queue.hpp>

namespace ferry::detail {

/// Keeps released blocks for reuse, since vendors' allocators are slow and wait for the whole device. A block is reused
/// only after the work that was queued when it was released. Any thread may use it.
class memory_pool {
 public:
  enum class bound : std::uint8_t { by_setting, by_hardware };

  memory_pool(device_state& owner, memory_kind kind, bound how = bound::by_setting)
      : owner_(owner), kind_(kind), bound_(how) {}
  memory_pool(const memory_pool&) = delete;
  memory_pool& operator=(const memory_pool&) = delete;
  ~memory_pool();

  /// Throws out_of_memory, after asking the device's other users for what they can spare.
  void* allocate(std::size_t bytes);
  void release(void* block) noexcept;

  /// Frees every block that is not in use, after waiting for the work that might touch it.
  void trim();
  /// For destructors and helpers, which have nobody to tell of a failure.
  void trim_quietly() noexcept;

  /// Bytes in use or kept.
  [[nodiscard]] std::size_t held() const;
  /// The most that one allocation could get now, and leave `reserve` bytes of the device free.
  [[nodiscard]] std::size_t room(std::size_t reserve) const;
  /// Asks the other users of the device until the room is `bytes`, for a short while. Returns whether it is.
  bool claim_room(std::size_t bytes, std::size_t reserve);

 private:
  struct kept_block {
    const std::vector<event>& work();

    void* address;
    std::optional<std::vector<event>> earlier_work;  ///< found later if the thread that released it could not ask
  };
  using kept_blocks = std::multimap<std::size_t, kept_block>;

  [[nodiscard]] std::size_t limit() const;
  [[nodiscard]] std::size_t in_use() const;
  /// Whether flows and other ranks compete for its memory.
  [[nodiscard]] bool is_contested() const;
  void* try_to_allocate(std::size_t bytes);
  void* allocate_from_others(std::size_t bytes);
  void give_to_driver(void* block, std::size_t bytes) noexcept;
  // With the mutex held.
  void* reuse(std::size_t bytes);
  void* allocate_new(std::size_t bytes);

  device_state& owner_;
  memory_kind kind_;
  bound bound_;
  std::mutex trimming_;  ///< so that a trim also waits for the block that another is freeing
  mutable std::mutex mutex_;
  std::unordered_map<void*, kept_blocks::node_type> in_use_;  ///< so that a release needs no memory
  kept_blocks kept_;
  std::size_t used_bytes_ = 0;
  std::size_t kept_bytes_ = 0;
  bool answers_calls_ = false;
  std::atomic<bool> waited_in_vain_ = false;
};

}  // namespace ferry::detail
