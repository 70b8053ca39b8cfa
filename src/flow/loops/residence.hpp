// What the planner knows of a piece's data: where it is, and how much room it takes.
#pragma once

#include <cstddef>

#include "flow/loops/loop.hpp"
#include "flow/plan/device_space.hpp"

namespace ferry::detail {

/// Of what those indices touch, apart from halos: the bytes that are current on a device.
std::size_t bytes_held(const checked_loop& loop, const index_box& cells, const device_space& on);
/// The same for those that must be current somewhere.
std::size_t bytes_read(const checked_loop& loop, const index_box& cells);
/// Whether the loop touches memory that was adopted on the device.
bool has_home_on(const checked_loop& loop, const device_space& on);

/// The most memory that one of the tasks for those indices needs at once.
std::size_t bytes_needed(const checked_loop& loop, const index_box& cells, const device_space& on);

}  // namespace ferry::detail
