#pragma once

#include <span>

#include "core/small_vector.hpp"
#include "flow/graph/graph.hpp"

namespace ferry::detail {

/// Operations that use some memory. Those that have finished drop out as the list grows.
class user_list {
 public:
  void add(const operation_ref& user) {
    if (!users_.empty() && users_.back() == user) return;
    if (users_.size() == users_.capacity()) make_room();
    users_.push_back(user);
  }

  /// A trace wants the edges from finished users too. Before they are this many, a marker usually stands for them.
  void add(const operation_ref& user, const graph& operations) {
    if (operations.trace() == nullptr || users_.size() >= 8 * newest_kept) return add(user);
    if (users_.empty() || users_.back() != user) users_.push_back(user);
  }

  /// Also gives back memory, if none is left.
  void prune() {
    erase_finished();
    if (users_.empty()) users_.reset();
  }
  void clear() { users_.clear(); }

  /// A list is copied whenever its memory is split, and each entry becomes an edge of every writer.
  [[nodiscard]] bool is_long() const { return users_.size() > 2 * newest_kept; }
  /// Replaces the older users of a long list with one marker. The newest stay, so that a device has work to do while
  /// the host learns that the others have finished.
  void shorten(graph& operations) {
    if (is_long() && operations.trace() == nullptr) erase_finished();
    if (users_.size() <= newest_kept + newest_kept / 2) return;
    const operation_ref* newest = users_.end() - newest_kept;
    small_vector<operation_ref, 3> shorter;
    shorter.push_back(operations.join({begin(), newest}));
    for (const operation_ref& each : std::span{newest, end()}) shorter.push_back(each);
    users_ = shorter;
  }

  [[nodiscard]] bool empty() const { return users_.empty(); }
  [[nodiscard]] const operation_ref* begin() const { return users_.begin(); }
  [[nodiscard]] const operation_ref* end() const { return users_.end(); }
  friend bool operator==(const user_list&, const user_list&) = default;

 private:
  static constexpr std::uint32_t newest_kept = 64;

  [[gnu::noinline]] void make_room() {
    erase_finished();
    users_.reserve(2 * users_.size());  // or the next few calls would look through them all again
  }
  void erase_finished() {
    users_.erase_if([](const operation_ref& each) { return !graph::is_pending(each); });
  }

  small_vector<operation_ref, 3> users_;
};

}  // namespace ferry::detail
