// Sends a loop to a queue's back end. Each kind of loop is a struct, with overloads of run_on_host and run_on_gpu.
#pragma once

#include <string_view>

#include <ferry/array/kernel_capture.hpp>
#include <ferry/array/loops/checks.hpp>
#include <ferry/core/box.hpp>
#include <ferry/device/queue.hpp>

namespace ferry::detail {

[[noreturn]] void throw_kernel_cannot_run(const queue& on, std::string_view label);

inline namespace FERRY_DETAIL_COMPILER {

/// Throws unless the queue's device runs the kernels of this source file.
inline void require_kernels(const queue& on, std::string_view label) {
  if (!runs_kernels(on.device().backend(), this_compiler::target)) throw_kernel_cannot_run(on, label);
}

template <class Loop>
void run_loop(queue& on, std::string_view label, const Loop& loop) {
  check_is_no_pointer<decltype(loop.kernel)>();
  switch (on.device().backend()) {
    case backend::host: return run_on_host(loop);
    case backend::emulated: {
      const kernel_capture capturing;
      return enqueue_call(on, [loop] { run_on_host(loop); });
    }
#if defined(FERRY_DETAIL_GPU_BACKEND)
    case this_compiler::target: {
      const capture_pause may_load_code{on};
      return run_on_gpu(on, label, loop);
    }
#endif
    default: throw_kernel_cannot_run(on, label);
  }
}

}  // namespace FERRY_DETAIL_COMPILER
}  // namespace ferry::detail
