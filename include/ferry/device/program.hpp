// Kernels that are compiled from text at run time, so that a program built by any C++ compiler can use a GPU.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <ferry/core/error.hpp>
#include <ferry/device/kernel_argument.hpp>
#include <ferry/device/queue.hpp>

namespace ferry {
namespace detail {
class kernel_state;
class program_state;
}  // namespace detail

enum class language : std::uint8_t {
  portable,  ///< C with Ferry's prelude, for CUDA, HIP and OpenCL devices
  cuda,      ///< CUDA C++ whose kernels are extern "C"
  ptx,       ///< for CUDA devices; needs no NVRTC
  opencl,    ///< OpenCL C
  hip,       ///< HIP C++ whose kernels are extern "C"
};

struct program_options {
  std::string name = "program";  ///< for errors and the compiler's log
  ferry::language language = language::portable;
  std::vector<std::string> flags = {};  ///< one for each of the compiler's arguments, such as "-DTILE=16"
};

/// Its message ends with the compiler's log.
class compile_error : public error {
 public:
  using error::error;
};

/// A shared handle to one kernel of a program. It holds no arguments, so any number of threads may launch it at once.
class kernel {
 public:
  explicit kernel(std::shared_ptr<detail::kernel_state> state) : state_(std::move(state)) {}
  // Copied even when moved from, so that no handle is ever empty.
  kernel(const kernel&) = default;
  kernel& operator=(const kernel&) = default;
  ~kernel() = default;

  [[nodiscard]] detail::kernel_state& state() const { return *state_; }

 private:
  std::shared_ptr<detail::kernel_state> state_;
};

/// A shared handle to a text with kernels. It is compiled for a device when that device first needs it.
class program {
 public:
  /// Throws compile_error if a portable kernel is not declared as the manual says.
  explicit program(std::string text, program_options options = {});
  program(const program&) = default;
  program& operator=(const program&) = default;
  ~program() = default;

  /// Whether the device's back end takes this language.
  [[nodiscard]] bool runs_on(const device& target) const;
  /// Compiles it now, and not at the first launch. Throws compile_error.
  void build(const device& target) const;

  [[nodiscard]] ferry::kernel kernel(const std::string& name) const;

 private:
  std::shared_ptr<detail::program_state> state_;
};

/// How many items run a kernel, along x, y and z. Neighbours along x should touch neighbouring memory. Except in native
/// OpenCL source they are rounded up to whole groups, so a kernel must check its index.
class grid {
 public:
  template <std::integral X, std::integral Y = int, std::integral Z = int>
  constexpr grid(X x, Y y = 1, Z z = 1)
      : items{static_cast<index_t>(x), static_cast<index_t>(y), static_cast<index_t>(z)} {}

  /// Otherwise Ferry picks the group.
  template <std::integral X, std::integral Y = int, std::integral Z = int>
  [[nodiscard]] constexpr grid in_groups_of(X x, Y y = 1, Z z = 1) const {
    grid grouped = *this;
    grouped.group = grid{x, y, z}.items;
    return grouped;
  }

  std::array<index_t, 3> items;
  std::optional<std::array<index_t, 3>> group;
};

/// Enqueues a kernel. The arguments have been read when this returns.
void launch(queue& on, const kernel& what, const grid& over, std::span<const kernel_argument> arguments);

/// Each argument is a pointer, a view, a local_memory, or a value of the parameter's own type.
template <class... Arguments>
  requires(!std::convertible_to<const Arguments&, std::span<const kernel_argument>> && ...)
void launch(queue& on, const kernel& what, const grid& over, const Arguments&... arguments) {
  const std::array<kernel_argument, sizeof...(Arguments)> erased{kernel_argument::of(arguments)...};
  launch(on, what, over, std::span<const kernel_argument>{erased});
}

}  // namespace ferry
