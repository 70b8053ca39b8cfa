// Defines the loops of a task's builder, which <ferry/flow/loop_methods.hpp> declares.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>

#include <ferry/flow/loops/bodies.hpp>
#include <ferry/flow/reduces.hpp>

namespace ferry::detail {

/// How each kind of argument of flow::task reaches a loop.
template <class Argument>
struct loop_traits {
  static_assert(sizeof(Argument) == 0, "a loop takes ferry::reads, writes and their kin, but no list of them");
};

template <class T, int N>
struct loop_traits<typed_access<T, N>> {
  using view_type = global_view<T, N>;
  using operand = view_operand<T, N>;

  static loop_argument erase(const typed_access<T, N>& given) { return {&given, nullptr, N, sizeof(T), alignof(T)}; }
  static operand operand_for(const auto& /*given*/) { return {}; }
};

template <class T, int N>
struct loop_traits<halo_access<T, N>> : loop_traits<typed_access<T, N>> {
  static loop_argument erase(const halo_access<T, N>& given) {
    return {&given.access, &given.reach, N, sizeof(T), alignof(T)};
  }
};

template <class T, int N, class Reducer>
struct loop_traits<reducing_access<T, N, Reducer>> : loop_traits<typed_access<T, N>> {
  using operand = reducing_operand<T, Reducer>;

  static operand operand_for(const reducing_access<T, N, Reducer>& given) { return {given.reducer}; }
};

/// Unlike repeated, this still depends on D when nvcc has rewritten it.
template <int D>
using index_in = std::enable_if_t<(D >= 0), index_t>;

template <class Kernel, class Dimensions, class Operands>
struct kernel_signature;

template <class Kernel, int... D, std::size_t... I, class... Operands>
struct kernel_signature<Kernel, std::integer_sequence<int, D...>, bundle_of<std::index_sequence<I...>, Operands...>> {
  static constexpr bool fits = std::is_invocable_v<const Kernel&, index_in<D>..., typename Operands::parameter...>;

  template <std::size_t Position>
  static void check_part() {
    check_takes_reference<
        Kernel, index_in<D>...,
        std::conditional_t<I == Position, typename Operands::part, typename Operands::parameter>...>();
  }
  static void check_parts() { (check_part<I>(), ...); }
};

inline namespace FERRY_DETAIL_COMPILER {

template <int N, class... Arguments>
struct typed_loop {
  static_assert(N <= max_data_rank, "a loop of a flow has 1 to 4 dimensions");

  template <class Kernel, bool Checked = checks_bounds>
  static void for_each(const task_heading& heading, const split_options& splitting,
                       const std::tuple<Arguments...>& arguments, const box<N>& space, Kernel kernel) {
    using operands = bundle<typename loop_traits<Arguments>::operand...>;
    using signature = kernel_signature<Kernel, dimensions<N>, operands>;
    check_is_no_pointer<Kernel>();
    static_assert(signature::fits,
                  "a loop's kernel takes one index for each dimension, and then for each access a ferry::global_view, "
                  "of const elements for reads, or a reference to its part for reduces");
    if constexpr (signature::fits) {
      signature::check_parts();
      using body = kernel_body<N, Kernel, Checked, operands>;
      const auto make = [&](const Arguments&... each) {
        return std::make_shared<body>(std::move(kernel), loop_traits<Arguments>::operand_for(each)...);
      };
      submit_loop({heading, splitting, N, widen_rank(space), erase(arguments), std::apply(make, arguments), false,
                   this_compiler::target, body::workspace_bytes});
    }
  }

  template <class Callback>
  static void for_each_piece(const task_heading& heading, const split_options& splitting,
                             const std::tuple<Arguments...>& arguments, const box<N>& space, Callback callback) {
    constexpr bool fits =
        std::is_invocable_v<const Callback&, queue&, box<N>, typename loop_traits<Arguments>::view_type&...>;
    static_assert(fits,
                  "a loop's callback takes a ferry::queue&, a ferry::box, and then for each access a "
                  "ferry::global_view, of const elements for reads");
    if constexpr (fits) {
      using body = callback_body<N, Callback, typename loop_traits<Arguments>::view_type...>;
      submit_loop({heading, splitting, N, widen_rank(space), erase(arguments),
                   std::make_shared<body>(std::move(callback)), true, this_compiler::target, 0});
    }
  }

 private:
  static auto erase(const std::tuple<Arguments...>& arguments) {
    using list = std::array<loop_argument, sizeof...(Arguments)>;
    return std::apply([](const Arguments&... each) { return list{loop_traits<Arguments>::erase(each)...}; }, arguments);
  }
};

}  // namespace FERRY_DETAIL_COMPILER
}  // namespace ferry::detail
