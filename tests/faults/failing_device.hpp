// Emulated devices whose driver fails at a chosen call.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>

#include <ferry/ferry.hpp>

namespace ferry::test {

using call_counts = std::map<std::string_view, index_t>;

/// What some devices share. Any thread may use it.
class failure_plan {
 public:
  /// Nothing fails.
  failure_plan() = default;
  /// The call of that kind with that number, from 1, fails. If the failure lasts, so do all later ones of the kind.
  failure_plan(std::string_view kind, index_t number, bool lasts) : kind_(kind), number_(number), lasts_(lasts) {}

  /// Counts a call, and tells whether it fails.
  [[nodiscard]] bool strikes(std::string_view kind);
  /// The same, by throwing.
  void pass(std::string_view kind);

  /// From now on nothing fails.
  void relent();

  [[nodiscard]] bool has_struck() const { return has_struck_; }
  [[nodiscard]] call_counts calls();

  /// Allocations, pins, queues, events and graphs that have been made and not given back.
  std::atomic<index_t> held = 0;

 private:
  std::string_view kind_;
  index_t number_ = 0;
  bool lasts_ = false;
  std::atomic<bool> has_struck_ = false;
  std::mutex mutex_;
  call_counts calls_;
};

/// It may meet only devices of this kind. Those with an odd and an even ordinal are peers.
device make_failing_device(int ordinal, std::shared_ptr<failure_plan> plan);

}  // namespace ferry::test
