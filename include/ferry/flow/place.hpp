#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <ferry/device/device.hpp>

namespace ferry {

/// Where a task may run: one device, any of several, or any of a back end.
class place {
 public:
  place(const device& one) : devices_{one} {}
  place(std::vector<device> several) : devices_(std::move(several)) {}
  place(std::initializer_list<device> several) : devices_(several) {}
  place(backend kind) : backend_(kind) {}

  [[nodiscard]] bool allows(const device& candidate) const;
  /// The devices that were named; none for a back end.
  [[nodiscard]] const std::vector<device>& devices() const { return devices_; }
  [[nodiscard]] std::string describe() const;

 private:
  std::vector<device> devices_;
  std::optional<backend> backend_;
};

}  // namespace ferry
