#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "device/program/compiler_driver.hpp"

namespace ferry::detail::gpu {

/// What the modules "nvrtc" and "hiprtc" provide. They are apart so that devices work without them, and need no GPU.
/// Any thread may use one.
class source_compiler {
 public:
  virtual ~source_compiler() = default;

  virtual std::string version() = 0;
  /// Code for an architecture such as "90" or "gfx90a". Throws compile_error.
  virtual std::string compile(const kernel_source& source, const std::string& architecture) = 0;
};

/// HIP's runtime cannot tell what a kernel takes, but its code can.
class hip_source_compiler : public source_compiler {
 public:
  virtual std::vector<std::size_t> parameter_sizes(const std::string& code, const std::string& kernel) = 0;
};

/// The source's flags, and `target` unless they name one. They point into both arguments.
inline std::vector<const char*> flags_with_target(const kernel_source& source, const std::string& target) {
  std::vector<const char*> flags;
  flags.reserve(source.flags.size() + 1);
  for (const std::string& each : source.flags) flags.push_back(each.c_str());
  const auto names_a_target = [](std::string_view flag) {
    return flag.starts_with("-arch") || flag.starts_with("--gpu-architecture") || flag.starts_with("--offload-arch");
  };
  if (std::ranges::none_of(source.flags, names_a_target)) flags.push_back(target.c_str());
  return flags;
}

/// A log or code, by the two calls that both compilers have for each.
std::string output_of(auto program, auto get_size, auto get, auto check) {
  std::size_t size = 0;
  check(get_size(program, &size));
  std::string bytes(size, '\0');
  if (size != 0) check(get(program, bytes.data()));
  return bytes;
}

}  // namespace ferry::detail::gpu
