// What differs between the compilers that may build a user's source file.
#pragma once

// FERRY_KERNEL marks a lambda or function that kernels call, and FERRY_DETAIL_DEVICE one that nothing else calls.
// FERRY_DETAIL_COMPILER names the inline namespace that holds whatever is defined differently for each compiler, so
// that files built by several of them link into one program. FERRY_DETAIL_GPU_BACKEND is the back end of a GPU's
// compiler.
#if defined(__HIP__) || (defined(__CUDACC__) && defined(__HIP_PLATFORM_NVIDIA__))
#include <hip/hip_runtime.h>
#define FERRY_DETAIL_HIP_COMPILER
#define FERRY_DETAIL_COMPILER hip_compiler
#define FERRY_DETAIL_GPU_BACKEND hip
#elif defined(__CUDACC__)
#define FERRY_DETAIL_COMPILER cuda_compiler
#define FERRY_DETAIL_GPU_BACKEND cuda
#elif defined(SYCL_LANGUAGE_VERSION)
#define FERRY_DETAIL_SYCL_COMPILER
#define FERRY_DETAIL_COMPILER sycl_compiler
#define FERRY_DETAIL_GPU_BACKEND sycl
#else
#define FERRY_DETAIL_COMPILER host_compiler
#endif

#if defined(__HIP__) || defined(__CUDACC__)
#define FERRY_KERNEL __host__ __device__
#define FERRY_DETAIL_DEVICE __device__
#else
#define FERRY_KERNEL
#define FERRY_DETAIL_DEVICE
#endif

// A GPU's compiler reads a file once for the host and once for the device. FERRY_DETAIL_ON_HOST wraps a check that
// throws, which device code cannot do.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define FERRY_DETAIL_DEVICE_PASS
#define FERRY_DETAIL_ON_HOST(...)
#else
#define FERRY_DETAIL_ON_HOST(...) __VA_ARGS__
#endif

// Defines a constant of class type that kernels may use.
#if defined(__CUDA_ARCH__)
#define FERRY_DETAIL_CONSTANT [[maybe_unused]] static constexpr __device__
#else
#define FERRY_DETAIL_CONSTANT inline constexpr
#endif

// A hint for a loop on the host. Clang's counterparts warn about every loop that it cannot vectorise, and nvcc warns
// about those of GCC that it only passes on.
#if !defined(__GNUC__) || defined(__clang__) || defined(__CUDA_ARCH__)
#define FERRY_DETAIL_GCC_PRAGMA(text)
#elif defined(__NVCC__)
#define FERRY_DETAIL_GCC_PRAGMA(text) \
  _Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 1675") _Pragma(text) _Pragma("nv_diagnostic pop")
#else
#define FERRY_DETAIL_GCC_PRAGMA(text) _Pragma(text)
#endif
