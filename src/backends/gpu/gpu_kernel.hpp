#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "backends/gpu/api.hpp"
#include "device/program/compiler_driver.hpp"

namespace ferry::detail::gpu {

/// Checks and lays out the arguments of a source kernel. Each vendor adds its calls for loaded code.
class gpu_kernel : public kernel_driver {
 public:
  [[nodiscard]] const kernel_limits& limits() const final { return limits_; }
  void launch(queue_driver& on, const launch_shape& shape, std::span<const plain_argument> arguments) final;

 protected:
  using sizes = std::array<unsigned, 3>;

  gpu_kernel(int ordinal, const std::string& name, language text);

  /// For the constructor.
  void set_limits(int items_in_group, int local_bytes);
  void verify(cudaError_t status) const;

 private:
  /// The device is current in both. The first need not look past `most`.
  virtual std::vector<std::size_t> parameter_sizes(std::size_t most) = 0;
  virtual cudaError_t start(sizes groups, sizes group, unsigned local_bytes, cudaStream_t stream, void** values) = 0;

  int ordinal_;
  bool takes_offsets_;
  std::string doing_;
  kernel_limits limits_{};
  std::once_flag asking_;
  std::vector<std::size_t> parameter_sizes_;
};

}  // namespace ferry::detail::gpu
