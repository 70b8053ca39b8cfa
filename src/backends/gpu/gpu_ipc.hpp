#pragma once

#include "device/driver.hpp"

namespace ferry::detail::gpu {

/// Both give null if the runtime refuses.
std::unique_ptr<ipc_driver> make_ipc_memory(int ordinal, std::size_t bytes);
std::unique_ptr<ipc_driver> map_ipc_memory(int ordinal, std::string_view handle);

}  // namespace ferry::detail::gpu
