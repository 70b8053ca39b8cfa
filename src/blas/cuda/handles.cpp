#include "blas/cuda/handles.hpp"

#include <ferry/backends/cuda.hpp>

#include "core/fail.hpp"
#include "device/queue_state.hpp"

namespace ferry::blas::detail::cuda {
namespace {

using ferry::detail::fail;

[[noreturn]] void throw_out_of_memory(std::string_view call) {
  fail<out_of_memory>("{} failed: the device is out of memory", call);
}

template <class T>
T* allocate(std::size_t elements) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, elements * sizeof(T)), "allocating cuSOLVER's workspace");
  return static_cast<T*>(memory);
}

}  // namespace

void check(cudaError_t status, std::string_view call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  if (status == cudaErrorMemoryAllocation) throw_out_of_memory(call);
  fail("{} failed: {}", call, cudaGetErrorString(status));
}

void check(cublasStatus_t status, std::string_view call) {
  if (status == CUBLAS_STATUS_ALLOC_FAILED) throw_out_of_memory(call);
  if (status != CUBLAS_STATUS_SUCCESS) fail("{} failed: {}", call, cublasGetStatusString(status));
}

void check(cusolverStatus_t status, std::string_view call) {
  if (status == CUSOLVER_STATUS_ALLOC_FAILED) throw_out_of_memory(call);
  if (status != CUSOLVER_STATUS_SUCCESS) fail("{} failed with cuSOLVER's status {}", call, static_cast<int>(status));
}

cusolver::cusolver(queue& owner) : cusolver_handle(owner), info_(allocate<int>(1)) {}

void* cusolver::workspace(queue& owner, std::size_t bytes) {
  if (bytes > workspace_bytes_) {
    if (workspace_) owner.state().driver->wait();  // cudaFree does not promise to wait for the work that uses it
    workspace_.reset(allocate<std::byte>(bytes));
    workspace_bytes_ = bytes;
  }
  return workspace_.get();
}

void cusolver::report_info(queue& owner, std::function<void(int)> report) {
  constexpr std::size_t slots_per_page = 1024;
  if (free_slots_.empty()) {
    int* page =
        pinned_pages_.emplace_back(owner.device(), slots_per_page * sizeof(int), memory_kind::pinned).data<int>();
    for (std::size_t i = 0; i < slots_per_page; ++i) free_slots_.push_back(page + i);
  }
  int* slot = free_slots_.back();
  check(cudaMemcpyAsync(slot, info(), sizeof(int), cudaMemcpyDeviceToHost, ferry::cuda::stream(owner)),
        "copying cuSOLVER's result");
  free_slots_.pop_back();
  owner.state().checks.emplace_back([this, slot, report = std::move(report)] {
    free_slots_.push_back(slot);
    report(*slot);
  });
}

}  // namespace ferry::blas::detail::cuda
