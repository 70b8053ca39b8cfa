#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <ferry/core/compiler.hpp>

namespace ferry {
namespace detail {
class device_state;
}

enum class backend : std::uint8_t { host, emulated, cuda, opencl, hip, sycl };

/// The spelling used in device names.
std::string_view to_string(backend kind);

/// What this process has asked of a device so far.
struct device_statistics {
  std::uint64_t tasks = 0;      ///< tasks placed on it
  std::uint64_t bytes_in = 0;   ///< copied to it from another device or the host
  std::uint64_t bytes_out = 0;  ///< copied from it to another device or the host
  std::uint64_t evictions = 0;  ///< instances removed to make room
};

/// A shared handle to the host or to one accelerator. Asking about a device starts nothing on it.
class device {
 public:
  explicit device(std::shared_ptr<detail::device_state> state) : state_(std::move(state)) {}
  // Copied even when moved from, so that no handle is ever empty.
  device(const device&) = default;
  device& operator=(const device&) = default;
  ~device() = default;

  /// As in FERRY_DEVICES: "cuda:0", or "host".
  [[nodiscard]] const std::string& name() const;
  /// The maker's name for the hardware.
  [[nodiscard]] const std::string& model() const;
  [[nodiscard]] ferry::backend backend() const;
  /// The size of its memory in bytes.
  [[nodiscard]] std::size_t memory() const;
  /// The most that this process may hold of it, after FERRY_DEVICE_MEMORY.
  [[nodiscard]] std::size_t memory_limit() const;
  /// What this process holds of it now, in use or pooled.
  [[nodiscard]] std::size_t memory_held() const;
  /// Cores on the host, multiprocessors on a GPU.
  [[nodiscard]] int compute_units() const;
  /// Whether it can allocate memory_kind::shared. Some OpenCL devices cannot.
  [[nodiscard]] bool has_shared_memory() const;
  /// Whether a fault has made it unusable.
  [[nodiscard]] bool lost() const;
  [[nodiscard]] device_statistics statistics() const;

  /// Gives pooled memory that is not in use back to the system.
  void trim() const;

  [[nodiscard]] detail::device_state& state() const { return *state_; }
  friend bool operator==(const device&, const device&) = default;

 private:
  std::shared_ptr<detail::device_state> state_;
};

device host();

/// The accelerators that FERRY_DEVICES selects. Throws if it names one that does not exist.
std::vector<device> devices();

struct backend_status {
  ferry::backend backend;
  bool available;
  std::string detail;  ///< what was found, or why nothing was
};

/// Every back end that Ferry knows, whether or not it works here.
std::vector<backend_status> backends();

namespace detail {

/// Whether kernels from a compiler that targets `compiled_for` run on devices of back end `kind`.
constexpr bool runs_kernels(backend kind, backend compiled_for) {
  return kind == backend::host || kind == backend::emulated || kind == compiled_for;
}

device first_device_for(backend compiled_for);

inline namespace FERRY_DETAIL_COMPILER {
/// Stands for the compiler of this source file. As a default template argument it keeps instantiations apart.
struct this_compiler {
#if defined(FERRY_DETAIL_GPU_BACKEND)
  static constexpr backend target = backend::FERRY_DETAIL_GPU_BACKEND;
#else
  static constexpr backend target = backend::host;
#endif
};
}  // namespace FERRY_DETAIL_COMPILER
}  // namespace detail

inline namespace FERRY_DETAIL_COMPILER {
/// The first device that this source file's FERRY_KERNEL code can run on, else the host.
inline device default_device() { return detail::first_device_for(detail::this_compiler::target); }
}  // namespace FERRY_DETAIL_COMPILER

}  // namespace ferry
