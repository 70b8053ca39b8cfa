#include "support/kernels.hpp"

#include <atomic>
#include <stdexcept>
#include <thread>

#include <ferry/array/parallel_for.hpp>
#include <ferry/core/stop_kernel.hpp>
#include <ferry/device/copy.hpp>
#include <ferry/device/memory.hpp>
#include <ferry/device/program.hpp>

namespace ferry::test {
namespace {

FERRY_KERNEL bool is_raised(int* flag) {  // NOLINT(readability-non-const-parameter)
#if defined(FERRY_DETAIL_DEVICE_PASS)
  return *static_cast<volatile int*>(flag) != 0;
#else
  std::this_thread::yield();
  return std::atomic_ref{*flag}.load() != 0;
#endif
}

FERRY_KERNEL void await_flag(int* flag) {
  while (!is_raised(flag)) {
  }
}

/// OpenCL's kernels cannot reach pinned memory, so that goes to the device and back.
void scale_from_source(queue& on, view<std::int64_t> to, std::int64_t factor, std::int64_t term) {
  if (to.size() > 0 && location_of(to.data()).kind == memory_kind::pinned) {
    const buffer memory{on.device(), static_cast<std::size_t>(to.size()) * sizeof(std::int64_t)};
    const view<std::int64_t> there(memory.data<std::int64_t>(), to.extents());
    copy(on, there, to);
    scale_from_source(on, there, factor, term);
    return copy(on, to, there);
  }
  const program text{R"(
    FERRY_KERNEL void scale(FERRY_VIEW(int64_t, 1) to, int64_t factor, int64_t term) {
      const index_t i = ferry_index(0);
      if (i < to.extent[0]) FERRY_AT(to, i) = factor * FERRY_AT(to, i) + term;
    })"};
  launch(on, text.kernel("scale"), {to.size()}, to, factor, term);
}

}  // namespace

void enqueue_scale(queue& on, view<std::int64_t> to, std::int64_t factor, std::int64_t term) {
  if (on.device().backend() == backend::opencl) return scale_from_source(on, to, factor, term);
  parallel_for(on, "scale", to.extent(0), [=] FERRY_KERNEL(index_t i) { to(i) = factor * to(i) + term; });
}

void enqueue_hold(queue& on, int* flag) {
  // A runtime for CPUs may have no thread to spare for a kernel that spins.
  if (on.device().backend() == backend::opencl || on.device().backend() == backend::sycl)
    return on.call([flag] { await_flag(flag); });
  parallel_for(on, "hold", 1, [=] FERRY_KERNEL(index_t) { await_flag(flag); });
}

void raise_flag(int* flag) { std::atomic_ref{*flag}.store(1); }  // NOLINT(readability-non-const-parameter)

void enqueue_fault(queue& on) {
  parallel_for(on, "fault", 1, [] FERRY_KERNEL(index_t) {
#if defined(FERRY_DETAIL_DEVICE_PASS)
    FERRY_DETAIL_STOP_KERNEL("a planned fault\n");
#else
    throw std::runtime_error{"a planned fault"};
#endif
  });
}

}  // namespace ferry::test
