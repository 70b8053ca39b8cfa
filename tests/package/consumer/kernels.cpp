#include "kernels.hpp"

#include <cstddef>

#include <ferry/ferry.hpp>

const char* kernel_compiler() {
#if defined(__CUDACC__)
  return "nvcc";
#elif defined(__HIP__)
  return "hip";
#elif defined(SYCL_LANGUAGE_VERSION)
  return "sycl";
#else
  return "host";
#endif
}

double last_square(int n) {
  ferry::queue queue{ferry::default_device()};
  const ferry::buffer memory{queue.device(), static_cast<std::size_t>(n) * sizeof(double)};
  const ferry::view<double> squares(memory.data<double>(), {n});
  ferry::parallel_for(queue, "squares", n,
                      [=] FERRY_KERNEL(ferry::index_t i) { squares(i) = static_cast<double>(i * i); });

  double last = 0;
  ferry::copy(queue, ferry::view<double>(&last, {1}), squares.slice({n - 1, n}));
  queue.wait();
  return last;
}
