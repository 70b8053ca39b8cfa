// The graph's part in back-pressure: when there is room for another operation, and which node it gets.
#include <algorithm>

#include "flow/graph/backoff.hpp"
#include "flow/graph/graph.hpp"

namespace ferry::detail {
namespace {

void prefetch_to_write(const void* line) {
#if defined(__x86_64__)
  asm("prefetchw (%0)" : : "r"(line));  // for the baseline architecture, the built-in would fetch only to read
#else
  __builtin_prefetch(line, 1);
#endif
}

bool is_under_way(const operation* one) {
  return one->under_way.load(std::memory_order_relaxed) && !one->finished.reached();
}

}  // namespace

std::uint64_t graph::count_for_room() {
  const std::uint64_t so_far = finished();
  const std::uint64_t unfinished = submitted() - so_far;
  for (; !heavy_.empty() && !is_pending(heavy_.front().ref); heavy_.pop_front()) heavy_edges_ -= heavy_.front().edges;
  if (unfinished <= window_ / 2 && heavy_edges_ <= window_ * edges_per_slot) limit_ = window_;
  room_until_ = so_far + limit_;
  if (heavy_edges_ > limit_ * edges_per_slot) return so_far + 1;
  // Sleeping for each node in turn would cost more than the tasks do.
  return unfinished < limit_ ? 0 : submitted() - limit_ + std::max<std::size_t>(1, limit_ / 8);
}

bool graph::is_stalled() const { return has_detached_tasks() && std::ranges::none_of(nodes_, is_under_way); }

bool graph::waits_for_other_ranks() const {
  const auto is_work = [](const operation* each) { return is_under_way(each) && !each->is_message(); };
  return std::ranges::any_of(nodes_, is_under_way) && std::ranges::none_of(nodes_, is_work);
}

void graph::widen_if_stalled(duration blocked_for) {
  // Most detached tasks end without this thread's help, and a slow one must not let it fill the memory.
  constexpr std::chrono::microseconds wait_for_each_slot{20};
  if (blocked_for >= static_cast<std::int64_t>(limit_) * wait_for_each_slot && count_for_room() != 0 && is_stalled())
    limit_ *= 2;
}

void graph::wait_for_room() {
  backoff pace;
  while (const std::uint64_t count = count_for_room()) {
    const std::uint64_t before = finished();
    if (progress_.wait_for_count(count, pace.next()) || finished() != before) continue;
    if (other_callers_.load() > 0) {
      // That thread may be what the window is waiting for. This call goes ahead, and the next waits without the turn.
      waived_until_ = submitted() + window_;
      return;
    }
    widen_if_stalled(pace.spent());
  }
}

bool graph::try_to_wait_for(const operation_ref& marker, duration patience) {
  backoff pace;
  for (duration stalled_for{};;) {
    const duration interval = pace.next();
    const std::uint64_t before = finished();
    if (wait_for_marker(marker, interval)) return true;
    const bool may_need_other_caller = other_callers_.load() > 0 && finished() == before && patience == duration{};
    stalled_for = may_need_other_caller || is_stalled() ? stalled_for + interval : duration{};
    if (stalled_for > patience) return false;
  }
}

std::vector<operation_ref> graph::pending_through(std::uint64_t last) const {
  std::vector<operation_ref> pending;
  for (operation* each : nodes_)
    if (each->sequence <= last && !each->finished.reached()) pending.push_back({each, each->sequence});
  return pending;
}

std::vector<operation_ref> graph::pending_messages() const {
  std::vector<operation_ref> pending = pending_through(submitted());
  std::erase_if(pending, [](const operation_ref& each) { return !each.node->is_message(); });
  return pending;
}

operation& graph::free_node() {
  if (!has_room() && submitted() >= waived_until_) wait_for_room();
  for (;;) {
    if (hand_ == nodes_.size()) hand_ = 0;
    if (nodes_.empty() || !nodes_[hand_]->finished.reached()) add_nodes_if_scarce();
    operation& node = *nodes_[hand_++];
    if (!node.finished.reached()) continue;
    if (node.poisoned.load(std::memory_order_relaxed)) clear_poison(node);
    // A worker touched that node last, and fetching it takes longer than planning a task.
    if (hand_ + 1 < nodes_.size()) {
      const operation* soon = nodes_[hand_ + 1];
      prefetch_to_write(soon);
      prefetch_to_write(soon->body_storage);
      prefetch_to_write(soon->body_storage + cache_line);
      prefetch_to_write(&soon->label);
      prefetch_to_write(&soon->edges);
      prefetch_to_write(reinterpret_cast<const std::byte*>(&soon->edges) + cache_line);
    }
    return node;
  }
}

void graph::clear_poison(operation& reused) {
  poison_of_reused_.emplace(reused.sequence, reused.poison);
  reused.poison.reset();
  reused.poisoned.store(false, std::memory_order_relaxed);
}

void graph::add_nodes_if_scarce() {
  const std::uint64_t unfinished = submitted() - finished();
  const std::size_t size = nodes_.size();
  if (unfinished < (size < limit_ ? size / 2 : size)) return;
  const std::size_t more = size < limit_ ? std::min(std::max(size, first_slab_), limit_ - size) : size / 8 + 1;
  nodes_.reserve(size + more);
  operation* slab = slabs_.emplace_back(std::make_unique<operation[]>(more)).get();
  for (std::size_t i = 0; i < more; ++i) nodes_.push_back(slab + i);
  hand_ = size;
}

}  // namespace ferry::detail
