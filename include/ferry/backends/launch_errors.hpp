// CUDA and HIP keep the failure of a launch as the thread's last error, in the runtime of the file that made it.
#pragma once

#include <string_view>

#include <ferry/backends/native.hpp>

// FERRY_DETAIL_RUNTIME(Name) is cudaName or hipName.
#if defined(FERRY_DETAIL_HIP_COMPILER)
#define FERRY_DETAIL_RUNTIME(name) hip##name
#elif defined(__CUDACC__)
#include <cuda_runtime.h>
#define FERRY_DETAIL_RUNTIME(name) cuda##name
#endif

namespace ferry::detail {
inline namespace FERRY_DETAIL_COMPILER {

#if defined(FERRY_DETAIL_RUNTIME)
inline void check_launch(const queue& on, std::string_view label, FERRY_DETAIL_RUNTIME(Error_t) status) {
  if (status == FERRY_DETAIL_RUNTIME(Success)) return;
  static_cast<void>(FERRY_DETAIL_RUNTIME(GetLastError)());  // or the program's next check would find it again
  throw_launch_failure(on, label, FERRY_DETAIL_RUNTIME(GetErrorString)(status));
}
#endif

#if defined(FERRY_DETAIL_HIP_COMPILER) && defined(__CUDACC__)
inline void check_launch(const queue& on, std::string_view label, cudaError_t status) {
  check_launch(on, label, hipCUDAErrorTohipError(status));
}
#endif

/// For launches that a body has written with <<< >>>.
inline void check_launches([[maybe_unused]] const queue& on, [[maybe_unused]] std::string_view label) {
#if defined(FERRY_DETAIL_RUNTIME)
  if (on.device().backend() != this_compiler::target) return;
  // HIP counts the answer "not yet" to a question about work as an error.
  if (const auto status = FERRY_DETAIL_RUNTIME(GetLastError)(); status != FERRY_DETAIL_RUNTIME(ErrorNotReady))
    check_launch(on, label, status);
#endif
}

}  // namespace FERRY_DETAIL_COMPILER
}  // namespace ferry::detail
