#pragma once

#include <map>
#include <mutex>
#include <string>

#include <ferry/core/error.hpp>
#include <ferry/device/program.hpp>

namespace ferry::blas::detail {

/// Tries a program once on each device, so that one that cannot build it does not slow every call. A `Failure` is
/// remembered, unless it is a lack of memory, and any other is thrown. Any thread may use it.
template <class Failure>
class build_trials {
 public:
  explicit build_trials(const program& tried) : program_(tried) {}

  /// Why the device cannot build the program. Empty if it has built it.
  [[nodiscard]] std::string refusal_of(const device& on) {
    {
      const std::scoped_lock lock{mutex_};
      if (const auto known = refusals_.find(on.name()); known != refusals_.end()) return known->second;
    }
    std::string refusal;
    try {
      program_.build(on);
    } catch (const Failure& failure) {
      refusal = failure.what();
      if (dynamic_cast<const out_of_memory*>(&failure) != nullptr) return refusal;
    }
    const std::scoped_lock lock{mutex_};
    return refusals_.emplace(on.name(), refusal).first->second;
  }

 private:
  program program_;
  std::mutex mutex_;
  std::map<std::string, std::string> refusals_;  ///< by the device's name
};

}  // namespace ferry::blas::detail
