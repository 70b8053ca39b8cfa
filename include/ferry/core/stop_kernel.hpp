// FERRY_DETAIL_STOP_KERNEL(format, values...) prints a message from a GPU, which cannot throw, and makes the kernel
// fail.
#pragma once

#include <ferry/core/compiler.hpp>

#if defined(FERRY_DETAIL_SYCL_COMPILER)
#include <sycl/sycl.hpp>

// SYCL has no other way to end a kernel than an assertion's, which this calls whatever NDEBUG says.
#define FERRY_DETAIL_STOP_KERNEL(...) \
  (::sycl::ext::oneapi::experimental::printf(__VA_ARGS__), __assert_fail("a check of Ferry's", __FILE__, __LINE__, ""))
#elif defined(__HIP__)
#define FERRY_DETAIL_STOP_KERNEL(...) (printf(__VA_ARGS__), __builtin_trap())
#elif defined(__CUDACC__)
#include <cstdio>
#define FERRY_DETAIL_STOP_KERNEL(...) (std::printf(__VA_ARGS__), __trap())
#endif
