// Team loops on each back end. A team is one thread of the host, or one block of a GPU.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include <ferry/array/team.hpp>
#include <ferry/device/queue.hpp>

#if defined(FERRY_DETAIL_GPU_BACKEND)
#include <ferry/array/loops/gpu_launch.hpp>
#endif

namespace ferry::detail {

struct team_shape {
  /// Returns the offset of the new array.
  std::size_t add_scratch(std::span<const index_t> extents, std::size_t element_size, std::size_t alignment);
  void check(std::string_view label) const;

  index_t count;
  int members;
  std::size_t scratch_bytes = 0;
};

struct team_plan {
  team_shape shape;
  std::string label;
  bool poisons;  ///< sets every bit of a team's scratch memory first, which shows reads of what nobody wrote
};

template <class Kernel>
struct team_loop {
  team_plan plan;
  Kernel kernel;
};

void share_teams(const team_plan& plan, void (*run)(const void* kernel, const team_context&), const void* kernel);

template <class Kernel>
void run_on_host(const team_loop<Kernel>& loop) {
  const auto run = [](const void* kernel, const team_context& context) {
    team own{context};
    (*static_cast<const Kernel*>(kernel))(own);
  };
  share_teams(loop.plan, run, &loop.kernel);
}

/// The threads of a block. Throws if the scratch memory exceeds the limit.
unsigned fit_team(const queue& on, const team_plan& plan, block_limits limits);

#if defined(FERRY_DETAIL_GPU_BACKEND)
inline namespace FERRY_DETAIL_COMPILER {

template <class Kernel>
struct team_block {
  FERRY_DETAIL_DEVICE void operator()(std::byte* scratch) const {
    team own{{first + gpu_thread::block().x, count, scratch, 0, nullptr}};
    kernel(own);
  }

  index_t first, count;
  Kernel kernel;
};

template <class Kernel>
void run_on_gpu(queue& on, std::string_view label, const team_loop<Kernel>& loop) {
  const team_shape& shape = loop.plan.shape;
  const unsigned members =
      fit_team(on, loop.plan, limits_with_scratch<team_block<Kernel>>(on, label, shape.scratch_bytes));
  const index_t most_blocks = most_blocks_across(on, members);
  for (index_t first = 0; first < shape.count; first += most_blocks) {
    const auto blocks = static_cast<unsigned>(shape.count - first < most_blocks ? shape.count - first : most_blocks);
    launch_with_scratch(on, label, {{blocks}, {members}, shape.scratch_bytes},
                        team_block<Kernel>{first, shape.count, loop.kernel});
  }
}

}  // namespace FERRY_DETAIL_COMPILER
#endif

}  // namespace ferry::detail
