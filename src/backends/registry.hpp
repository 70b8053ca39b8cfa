#pragma once

#include <ferry/backends/native.hpp>

namespace ferry::detail {

/// What FERRY_DEVICES selects, before the ranks of the node divide it.
std::vector<device> node_devices();

/// The devices of a vendor's back end, whether or not FERRY_DEVICES selects them.
const std::vector<device>& vendor_devices(backend kind);

}  // namespace ferry::detail
