// FERRY_DETAIL_CALL(callable, arguments...) is how FERRY_KERNEL code calls a user's function.
#pragma once

#include <ferry/core/compiler.hpp>

#if defined(__NVCC__) && defined(__CUDA_ARCH__)
namespace ferry::detail {

/// If the callable lacks its mark, nvcc leaves the kernel empty. From code for both sides that is only a warning, and
/// in an installed header not even that. From here it is an error, which shows this function's name.
template <class Callable, class... Arguments>
__device__ __forceinline__ decltype(auto) must_be_marked_ferry_kernel(Callable& callable, Arguments&&... arguments) {
  return callable(static_cast<Arguments&&>(arguments)...);
}

}  // namespace ferry::detail

#define FERRY_DETAIL_CALL(...) ::ferry::detail::must_be_marked_ferry_kernel(__VA_ARGS__)
#else
#define FERRY_DETAIL_CALL(callable, ...) callable(__VA_ARGS__)
#endif
