// The state of cuBLAS and cuSOLVER that each queue has for itself. The queue's device must be current.
#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include <ferry/backends/cuda/cublas.hpp>
#include <ferry/backends/cuda/cusolver.hpp>
#include <ferry/device/buffer.hpp>
#include <ferry/device/queue.hpp>

namespace ferry::blas::detail::cuda {

void check(cudaError_t status, std::string_view call);
void check(cublasStatus_t status, std::string_view call);
void check(cusolverStatus_t status, std::string_view call);

struct free_on_device {
  void operator()(void* memory) const { cudaFree(memory); }
};

// Not the handles that the program gets, whose modes it may change.

struct cublas : ferry::detail::cublas_handle {
  using cublas_handle::cublas_handle;
};

class cusolver : public ferry::detail::cusolver_handle {
 public:
  explicit cusolver(queue& owner);

  /// Like the libraries' own memory, these do not count against the device's limit.
  [[nodiscard]] void* workspace(queue& owner, std::size_t bytes);
  [[nodiscard]] int* info() const { return info_.get(); }

  /// Has the queue's checks call `report` with what the work enqueued so far leaves in info().
  void report_info(queue& owner, std::function<void(int)> report);

 private:
  std::unique_ptr<int, free_on_device> info_;
  std::unique_ptr<std::byte, free_on_device> workspace_;
  std::size_t workspace_bytes_ = 0;
  std::vector<buffer> pinned_pages_;
  std::vector<int*> free_slots_;
};

}  // namespace ferry::blas::detail::cuda
