// parallel_for on SYCL. Only for files that a SYCL compiler builds.
//
// A runtime for CPUs turns neighbouring items into vector loads only if it knows that a view's stride is 1. So a large
// loop tells it, as a specialisation constant, which words of its kernel have been 1 in every launch.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>

#include <ferry/array/loops/gpu_launch.hpp>

namespace ferry::detail {
inline namespace FERRY_DETAIL_COMPILER {

inline constexpr ::sycl::specialization_id<std::uint64_t> words_that_are_one{0};
inline constexpr index_t worth_specialising = index_t{1} << 20U;

template <class Nest, class Kernel, class = this_file>
void run_on_gpu(queue& on, std::string_view label, const for_loop<Nest, Kernel>& loop) {
  const nest_rows<Nest> rows{loop.nest};
  const auto columns = static_cast<std::size_t>(loop.nest.levels[0].size());
  const auto lines = static_cast<std::size_t>(rows.count);
  const bool is_large_on_a_cpu = loop.nest.size >= worth_specialising && sycl_queue_of(on).get_device().is_cpu();
  const std::size_t group = is_large_on_a_cpu ? 4 * block_threads : block_threads;
  const std::size_t width = std::min(std::bit_ceil(columns), group);
  const std::size_t height = std::min(std::bit_ceil(lines), group / width);
  const ::sycl::nd_range<2> items{{(lines + height - 1) / height * height, (columns + width - 1) / width * width},
                                  {height, width}};

  const bytes_of<Kernel> kept{loop.kernel};
  std::uint64_t ones = 0;
  if (is_large_on_a_cpu) {
    static std::atomic<std::uint64_t> so_far = UINT64_MAX;  // it only loses bits, which bounds the number of builds
    ones = so_far &= kept.ones();
  }

  submit_to_sycl(on, label, [&](::sycl::handler& commands) {
    if (ones != 0) commands.set_specialization_constant<words_that_are_one>(ones);
    commands.parallel_for(items, [=, nest = loop.nest](::sycl::nd_item<2> item, ::sycl::kernel_handler constants) {
      const std::size_t line = item.get_global_id(0), column = item.get_global_id(1);
      if (column >= columns || line >= lines) return;
      Nest::call(kept.with_ones(constants.get_specialization_constant<words_that_are_one>()).get(),
                 rows.at(nest, static_cast<index_t>(column), static_cast<index_t>(line)));
    });
  });
}

}  // namespace FERRY_DETAIL_COMPILER
}  // namespace ferry::detail
