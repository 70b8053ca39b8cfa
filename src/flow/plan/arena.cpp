#include "flow/plan/arena.hpp"

#include <algorithm>
#include <functional>

#include "backends/sharing/node_share.hpp"
#include "device/device_state.hpp"

namespace ferry::detail {
namespace {

constexpr std::size_t smallest_chunk = std::size_t{32} << 20U;

region span_of(std::size_t offset, std::size_t bytes) {
  return region::interval(static_cast<index_t>(offset), static_cast<index_t>(offset + bytes));
}

void list_pending(const region_map<user_list>& users, const region& part, std::vector<operation_ref>& pending) {
  users.visit(part, [&](const region& /*piece*/, const user_list& list) {
    std::ranges::copy_if(list, std::back_inserter(pending), graph::is_pending);
  });
}

}  // namespace

arena::arena(device on, std::size_t limit)
    : device_(std::move(on)),
      limit_(limit),
      share_(std::min(limit, memory_share(device_))),
      has_company_(ranks_on(device_) > 1) {}

arena::~arena() {
  chunks_.clear();
  if (next_offset_ != 0) device_.state().pool(memory_kind::device).trim_quietly();
}

bool arena::could_hold(std::size_t bytes) const {
  return std::ranges::any_of(chunks_, [&](const chunk& each) { return each.memory.size() >= bytes; });
}

bool arena::has_free_block(std::size_t bytes) const {
  return std::ranges::any_of(free_, [&](const auto& each) { return each.second.bytes >= bytes; });
}

std::optional<arena::block> arena::take(std::size_t bytes) {
  const auto ahead = free_.upper_bound(cursor_);
  if (ahead != free_.begin()) {
    const auto around = std::prev(ahead);
    if (around->first + around->second.bytes >= cursor_ + bytes) return carve(around, cursor_, bytes);
  }
  const auto fits = [&](const free_list::value_type& each) { return each.second.bytes >= bytes; };
  auto found = std::find_if(ahead, free_.end(), fits);
  if (found == free_.end()) {
    // Addresses behind the cursor may have pending users. Avoiding them is worth up to twice the memory.
    found = std::find_if(free_.begin(), ahead, fits);
    const bool must_grow = found == ahead;
    if ((must_grow || held_ < 2 * used_) && try_to_grow(bytes)) {
      found = std::prev(free_.end());
    } else if (must_grow) {
      return {};
    }
  }
  return carve(found, found->first, bytes);
}

arena::block arena::carve(free_list::iterator from, std::size_t offset, std::size_t bytes) {
  chunk& home = *from->second.in;
  block result{home.memory.data<std::byte>() + (offset - home.first), {}};
  list_pending(home.users, span_of(offset, bytes), result.earlier_users);
  cursor_ = offset + bytes;
  if (const std::size_t end = from->first + from->second.bytes; cursor_ < end)
    free_.emplace(cursor_, free_block{end - cursor_, &home});
  from->second.bytes = offset - from->first;
  if (from->second.bytes == 0) free_.erase(from);
  used_ += bytes;
  return result;
}

std::size_t arena::give_back(std::byte* address, std::size_t bytes, const user_list& users) {
  chunk& home = *std::ranges::find_if(chunks_, [&](const chunk& each) {
    const std::byte* start = each.memory.data<std::byte>();
    return !std::less<>{}(address, start) && std::less<>{}(address, start + each.memory.size());
  });
  const std::size_t offset = home.first + static_cast<std::size_t>(address - home.memory.data<std::byte>());
  home.users.update(span_of(offset, bytes), [&](user_list& list) { list = users; });
  used_ -= bytes;

  auto freed = free_.emplace(offset, free_block{bytes, &home}).first;
  const auto join_next = [&](free_list::iterator first) {
    const auto second = std::next(first);
    if (second == free_.end() || first->first + first->second.bytes != second->first) return false;
    first->second.bytes += second->second.bytes;
    free_.erase(second);
    return true;
  };
  join_next(freed);
  if (freed != free_.begin())
    if (const auto before = std::prev(freed); join_next(before)) freed = before;
  return freed->second.bytes;
}

void arena::rewind_to_room_for(std::size_t bytes) {
  cursor_ = std::ranges::find_if(free_, [&](const auto& each) { return each.second.bytes >= bytes; })->first;
}

std::vector<operation_ref> arena::users_of_free_blocks() const {
  std::vector<operation_ref> pending;
  for (const auto& [offset, each] : free_) list_pending(each.in->users, span_of(offset, each.bytes), pending);
  return pending;
}

void arena::shrink() {
  chunks_.remove_if([&](const chunk& each) {
    const auto first = free_.find(each.first);
    if (first == free_.end() || first->second.bytes != each.memory.size()) return false;
    free_.erase(first);
    held_ -= each.memory.size();
    return true;
  });
  refused_size_ = 0;
}

std::size_t arena::reserve() const {
  // Vendors' libraries and kernels' stacks need some memory too, even if other processes have left less than the limit.
  return device_.backend() == backend::emulated ? 0 : device_.memory() / 64;
}

std::size_t arena::room() const {
  return std::min(share_ - std::min(share_, held_), device_.state().pool(memory_kind::device).room(reserve()));
}

bool arena::try_to_grow(std::size_t bytes) {
  if (held_ + bytes > share_ || (refused_size_ != 0 && bytes >= refused_size_)) return false;
  try {
    if (room() >= bytes || (has_company_ && device_.state().pool(memory_kind::device).claim_room(bytes, reserve()))) {
      // A multiple of the size, since more blocks like this one are likely to follow.
      const std::size_t wanted = std::min(std::max(held_ / 2, std::min(smallest_chunk, share_ / 4)), room());
      grow(bytes, wanted / bytes * bytes);
      return true;
    }
  } catch (const out_of_memory&) {  // NOLINT(bugprone-empty-catch): eviction is next
  }
  refused_size_ = bytes;
  return false;
}

void arena::grow(std::size_t bytes, std::size_t wanted) {
  const std::size_t largest = device_.state().description().largest_allocation;
  const std::size_t size = std::max(bytes, std::min({wanted, room(), largest}) / memory_alignment * memory_alignment);
  std::optional<buffer> memory;
  try {
    memory.emplace(device_, size);
  } catch (const out_of_memory&) {
    memory.emplace(device_, bytes);
  }
  const region offsets = span_of(next_offset_, memory->size());
  chunk& added = chunks_.emplace_back(chunk{std::move(*memory), next_offset_, {offsets, {}}});
  free_.emplace(added.first, free_block{added.memory.size(), &added});
  held_ += added.memory.size();
  next_offset_ += added.memory.size() + memory_alignment;
}

}  // namespace ferry::detail
