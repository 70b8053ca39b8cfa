#include "device/memory_pool.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "device/capture_watch.hpp"
#include "device/device_state.hpp"
#include "device/host_call.hpp"
#include "device/idle_memory.hpp"
#include "device/live_queues.hpp"
#include "device/location.hpp"

namespace ferry::detail {
namespace {

/// Blocks of one size are kept oldest first, so the rest are most likely busy too.
constexpr int most_busy_blocks_asked = 8;

/// For other ranks to give memory back. The short one is for callers that have another way, or have just waited in
/// vain.
constexpr std::chrono::milliseconds long_patience{5000};
constexpr std::chrono::milliseconds short_patience{250};

/// Otherwise a block's next user asks.
std::optional<std::vector<event>> work_in_flight_if_known() {
  if (in_host_call()) return {};
  try {
    return work_in_flight();
  } catch (const std::exception&) {
    return {};
  }
}

}  // namespace

const std::vector<event>& memory_pool::kept_block::work() {
  if (!earlier_work) earlier_work = work_in_flight();
  return *earlier_work;
}

memory_pool::~memory_pool() { trim_quietly(); }

void memory_pool::trim_quietly() noexcept {
  try {
    trim();
  } catch (...) {  // NOLINT(bugprone-empty-catch): a block whose last use cannot be known stays
  }
}

void* memory_pool::allocate(std::size_t bytes) {
  refuse_in_host_call_or_capture("allocate a buffer");
  if (bytes <= limit()) {
    void* block = try_to_allocate(aligned(bytes));
    if (block == nullptr) block = allocate_from_others(aligned(bytes));
    if (block != nullptr) return block;
  }
  const std::size_t used = in_use();
  if (owner_.is_host()) fail<out_of_memory>("cannot allocate {} of host memory", size_text(bytes));
  if (kind_ != memory_kind::device)
    fail<out_of_memory>("cannot allocate {} of {} memory for {}", size_text(bytes),
                        kind_ == memory_kind::pinned ? "pinned host" : "shared", owner_.name());
  if (bytes > limit() || used + aligned(bytes) > limit())
    fail<out_of_memory>("cannot allocate {} on {}: {} is in use and the limit is {}; see FERRY_DEVICE_MEMORY",
                        size_text(bytes), owner_.name(), size_text(used), size_text(limit()));
  fail<out_of_memory>("cannot allocate {} on {}: the device refused, with {} of its {} free", size_text(bytes),
                      owner_.name(), size_text(owner_.driver().free_memory()), size_text(owner_.description().memory));
}

void* memory_pool::try_to_allocate(std::size_t bytes) {
  for (;; trim()) {
    const std::scoped_lock lock{mutex_};
    if (void* block = reuse(bytes)) return block;
    if (void* block = allocate_new(bytes)) return block;
    // Other threads may have released blocks since the last trim.
    if (kept_bytes_ == 0 || used_bytes_ + bytes > limit()) return nullptr;
  }
}

void* memory_pool::allocate_from_others(std::size_t bytes) {
  if (!is_contested()) return nullptr;
  void* block = nullptr;
  const bool is_over_limit = in_use() + bytes > limit();
  // An emulated device may refuse by chance, and that must show.
  if (!is_over_limit && owner_.backend() == backend::emulated && owner_.driver().free_memory() >= bytes) return nullptr;
  claim_idle_memory(owner_, is_over_limit ? shortage::of_limit : shortage::of_device,
                    waited_in_vain_ ? short_patience : long_patience,
                    [&] { return (block = try_to_allocate(bytes)) != nullptr; });
  waited_in_vain_ = block == nullptr;
  return block;
}

bool memory_pool::claim_room(std::size_t bytes, std::size_t reserve) {
  const shortage what = in_use() + bytes > limit() ? shortage::of_limit : shortage::of_device;
  return claim_idle_memory(owner_, what, short_patience, [&] { return room(reserve) >= bytes; });
}

bool memory_pool::is_contested() const {
  return kind_ == memory_kind::device && bound_ == bound::by_setting && !owner_.is_host();
}

void* memory_pool::reuse(std::size_t bytes) {
  // A block may be a quarter too large, if that leaves the rest of the limit about as useful as it was.
  const std::size_t slack = used_bytes_ + 2 * bytes <= limit() / 2 ? bytes / 4 : 0;
  int busy = 0;
  for (auto each = kept_.lower_bound(bytes); each != kept_.end() && each->first <= bytes + slack; ++each) {
    if (!std::ranges::all_of(each->second.work(), is_over)) {
      if (++busy == most_busy_blocks_asked) break;
      continue;
    }
    void* block = each->second.address;
    kept_blocks::node_type& entry = in_use_[block];
    entry = kept_.extract(each);
    entry.mapped().earlier_work.reset();
    used_bytes_ += entry.key();
    kept_bytes_ -= entry.key();
    return block;
  }
  return nullptr;
}

void* memory_pool::allocate_new(std::size_t bytes) {
  // Blocks of sizes that nobody asks for again must not pile up.
  const std::size_t most_kept = kind_ == memory_kind::device && !owner_.is_host() ? limit() / 4 : limit() / 16;
  if (used_bytes_ + kept_bytes_ + bytes > limit() || kept_bytes_ > most_kept) return nullptr;
  void* block = owner_.driver().allocate(bytes, kind_);
  if (block == nullptr) return nullptr;
  if (is_contested() && !std::exchange(answers_calls_, true)) answer_calls_for(owner_);
  try {
    if (!owner_.is_host()) remember_location(block, bytes, {&owner_, kind_});
    kept_blocks one;
    in_use_.emplace(block, one.extract(one.emplace(bytes, kept_block{block, {}})));
  } catch (...) {
    give_to_driver(block, bytes);
    throw;
  }
  used_bytes_ += bytes;
  return block;
}

void memory_pool::give_to_driver(void* block, std::size_t bytes) noexcept {
  if (!owner_.is_host()) forget_location(block);
  owner_.driver().release(block, bytes, kind_);
}

void memory_pool::release(void* block) noexcept {
  const capture_pause paused = spoil_capture();
  std::optional<std::vector<event>> work = work_in_flight_if_known();
  const std::scoped_lock lock{mutex_};
  kept_blocks::node_type entry = std::move(in_use_.extract(block).mapped());
  entry.mapped().earlier_work = std::move(work);
  used_bytes_ -= entry.key();
  kept_bytes_ += entry.key();
  kept_.insert(std::move(entry));
}

void memory_pool::trim() {
  const std::scoped_lock one_at_a_time{trimming_};
  std::unique_lock lock{mutex_};
  while (!kept_.empty()) {
    kept_.begin()->second.work();
    auto entry = kept_.extract(kept_.begin());
    lock.unlock();
    try {
      await_quietly(*entry.mapped().earlier_work);
    } catch (...) {
      lock.lock();
      kept_.insert(std::move(entry));
      throw;
    }
    give_to_driver(entry.mapped().address, entry.key());
    lock.lock();
    kept_bytes_ -= entry.key();
  }
}

std::size_t memory_pool::held() const {
  const std::scoped_lock lock{mutex_};
  return used_bytes_ + kept_bytes_;
}

std::size_t memory_pool::in_use() const {
  const std::scoped_lock lock{mutex_};
  return used_bytes_;
}

std::size_t memory_pool::room(std::size_t reserve) const {
  const std::size_t free = owner_.driver().free_memory();
  const std::scoped_lock lock{mutex_};
  return std::min(std::max(free + kept_bytes_, reserve) - reserve, limit() - std::min(limit(), used_bytes_));
}

std::size_t memory_pool::limit() const {
  if (bound_ == bound::by_hardware) return owner_.description().memory;
  if (kind_ == memory_kind::device) return owner_.memory_limit();
  return host().memory() + (kind_ == memory_kind::shared && !owner_.is_host() ? owner_.description().memory : 0);
}

}  // namespace ferry::detail
