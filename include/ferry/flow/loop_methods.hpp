#pragma once

#include <optional>
#include <utility>

#include <ferry/array/loops/nest.hpp>
#include <ferry/flow/task_options.hpp>

namespace ferry::detail {

struct split_options {
  double host_percent = 0;
  bool by_speed = false;
  index_t grain = 8192;
};

inline namespace FERRY_DETAIL_COMPILER {
/// Defined in <ferry/flow/for_each.hpp>.
template <int N, class... Arguments>
struct typed_loop;
}  // namespace FERRY_DETAIL_COMPILER

/// Gives a task's builder its loops.
template <class Builder, class... Arguments>
class loop_methods {
 public:
  /// Gives the host that part of a loop, from 0 to 100. By default it gets only what no accelerator can take.
  Builder& host_percent(double percent) & {
    splitting_.host_percent = percent;
    splitting_.by_speed = false;
    return self();
  }
  Builder host_percent(double percent) && { return std::move(host_percent(percent)); }

  /// Shares a loop among the host and the accelerators by their measured speed. Reductions then depend on timing.
  Builder& share_by_speed() & {
    splitting_.by_speed = true;
    return self();
  }
  Builder share_by_speed() && { return std::move(share_by_speed()); }

  /// The fewest indices that are worth a piece of their own. Lower it if each index is costly.
  Builder& grain(index_t fewest) & {
    splitting_.grain = fewest;
    return self();
  }
  Builder grain(index_t fewest) && { return std::move(grain(fewest)); }

  /// Calls `kernel(i, j, ..., views...)` for every index of `space`, in any order and in several places at once. It
  /// gets a global_view for each access, or a `T& part` for one that reduces.
  template <int N, class Kernel, class Compiler = this_compiler>
  void for_each(const box<N>& space, Kernel kernel) const {
    typed_loop<N, Arguments...>::for_each(self().heading_, splitting_, self().arguments_, space, std::move(kernel));
  }
  /// The same for a range, or from 0 up to a count.
  template <line Line, class Kernel, class Compiler = this_compiler>
  void for_each(Line space, Kernel kernel) const {
    for_each(box_of(self().heading_.label, space), std::move(kernel));
  }

  /// Calls `callback(queue, piece, views...)` for boxes that cover `space`, with a global_view for each access. It
  /// enqueues that piece's work and does not wait. Several threads may call it at once.
  template <int N, class Callback, class Compiler = this_compiler>
  void for_each_piece(const box<N>& space, Callback callback) const {
    typed_loop<N, Arguments...>::for_each_piece(self().heading_, splitting_, self().arguments_, space,
                                                std::move(callback));
  }
  template <line Line, class Callback, class Compiler = this_compiler>
  void for_each_piece(Line space, Callback callback) const {
    for_each_piece(box_of(self().heading_.label, space), std::move(callback));
  }

 private:
  friend Builder;
  loop_methods() = default;

  Builder& self() { return static_cast<Builder&>(*this); }
  [[nodiscard]] const Builder& self() const { return static_cast<const Builder&>(*this); }

  split_options splitting_;
};

}  // namespace ferry::detail
