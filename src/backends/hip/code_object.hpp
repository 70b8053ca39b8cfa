#pragma once

#include <string>
#include <vector>

namespace ferry::detail::gpu {

/// The sizes of a kernel's parameters, from the notes in code for an AMD GPU.
std::vector<std::size_t> parameter_sizes_in(const std::string& code, const std::string& kernel);

}  // namespace ferry::detail::gpu
