#include <algorithm>

#include <ferry/flow/place.hpp>

#include "core/fail.hpp"

namespace ferry {

bool place::allows(const device& candidate) const {
  return backend_ ? candidate.backend() == *backend_ : std::ranges::find(devices_, candidate) != devices_.end();
}

std::string place::describe() const {
  if (backend_) return fmt::format("any {} device", to_string(*backend_));
  if (devices_.empty()) return "an empty list of devices";
  std::string text;
  for (const device& each : devices_) text += (text.empty() ? "" : " or ") + each.name();
  return text;
}

}  // namespace ferry
