// What runs a piece of a loop: a kernel for each index, or the user's callback.
#pragma once

#include <cstddef>
#include <tuple>
#include <utility>

#include <ferry/array/parallel_for.hpp>
#include <ferry/array/parallel_reduce.hpp>
#include <ferry/flow/loops/bound_kernel.hpp>
#include <ferry/flow/loops/strips.hpp>

namespace ferry::detail {
inline namespace FERRY_DETAIL_COMPILER {

template <int N, class Kernel, bool Checked, class Operands>
class kernel_body;

template <int N, class Kernel, bool Checked, std::size_t... I, class... Operands>
class kernel_body<N, Kernel, Checked, bundle_of<std::index_sequence<I...>, Operands...>> final : public loop_body {
  using operands = bundle<Operands...>;
  using bound = bound_kernel<Kernel, Checked, dimensions<N>, operands>;
  using joint = joint_reducer<operands>;
  static constexpr int reductions = (0 + ... + int{is_reducing<Operands>});

 public:
  static constexpr std::size_t workspace_bytes = reductions > 1 ? sizeof(typename joint::parts) : 0;

  explicit kernel_body(Kernel&& kernel, const Operands&... each) : unplaced_{std::move(kernel), {{each}...}} {}

  void run(queue& on, std::string_view label, const loop_piece& piece) const override {
    bound placed = unplaced_;
    (member<I>(placed.operands).place(piece.views[I]), ...);
    const box<N> space = narrow_rank<N>(piece.space);
    if constexpr (reductions == 0) {
      if (!run_in_strips(on, label, piece, placed)) parallel_for(on, label, space, placed);
    } else if constexpr (reductions == 1) {
      const auto& only = member<(0 + ... + (is_reducing<Operands> ? I : 0))>(placed.operands);
      parallel_reduce(on, label, space, placed, one_element(only.result), only.reducer);
    } else {
      auto* totals = static_cast<typename joint::parts*>(piece.workspace);
      parallel_reduce(on, label, space, placed, one_element(totals), joint{placed.operands});
      parallel_for(on, label, 1, typename joint::scatter{placed.operands, totals});
    }
  }

 private:
  template <class T>
  static view<T> one_element(T* at) {
    return {at, {1}};
  }

  static bool run_in_strips([[maybe_unused]] queue& on, [[maybe_unused]] std::string_view label,
                            [[maybe_unused]] const loop_piece& piece, [[maybe_unused]] const bound& placed) {
    std::optional<strip_grid> grid;
#if defined(FERRY_DETAIL_GPU_BACKEND) && !defined(FERRY_DETAIL_SYCL_COMPILER)
    if constexpr (N > 1 && sizeof...(Operands) <= most_strip_views) {
      if (on.device().backend() == this_compiler::target) grid = grid_for_strips(on.device().compute_units(), N, piece);
      const auto launch = [&](const auto& nest) {
        launch_strips<Checked>(on, label, *grid, nest, placed.kernel, placed.operands, piece.views);
      };
      if (grid) with_nest(label, narrow_rank<N>(piece.space), launch);
    }
#endif
    return grid.has_value();
  }

  bound unplaced_;
};

template <int N, class Callback, class... Views>
class callback_body final : public loop_body {
 public:
  explicit callback_body(Callback&& callback) : callback_(std::move(callback)) {}

  void run(queue& on, std::string_view label, const loop_piece& piece) const override {
    std::tuple<Views...> views;
    std::apply(
        [&](Views&... each) {
          [[maybe_unused]] const piece_view* next = piece.views.data();
          (global_views::place(each, *next++), ...);
          callback_(on, narrow_rank<N>(piece.space), each...);
        },
        views);
    check_launches(on, label);
  }

 private:
  Callback callback_;
};

}  // namespace FERRY_DETAIL_COMPILER
}  // namespace ferry::detail
