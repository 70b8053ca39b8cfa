// A task's body joined to its views, behind an interface without types.
#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <ferry/backends/launch_errors.hpp>
#include <ferry/device/queue.hpp>
#include <ferry/flow/access_list.hpp>

namespace ferry::detail {

struct failure;

class task_body {
 public:
  /// Bodies up to this size, views included, are stored without an allocation.
  static constexpr std::size_t inline_size = 160;

  virtual ~task_body() = default;
  /// A host body ignores the queue.
  virtual void run(queue& on, std::string_view label) = 0;
  /// Called just before the body is destroyed, if its operation is spoiled or is a marker.
  virtual void end(const std::shared_ptr<failure>& /*poison*/) noexcept {}
};

/// A body that has one view for each access of its task.
class view_body : public task_body {
 public:
  /// Runs it on other memory than it was made for.
  virtual void run_with(queue& on, std::string_view label, const binding* bindings) = 0;
};

/// How each kind of argument of flow::task turns into accesses, and those into an argument of the body.
template <class Argument>
struct argument_traits {
  static_assert(sizeof(Argument) == 0,
                "a task takes ferry::reads, writes and their kin, or a std::vector<ferry::any_access> of them");
};

template <class T, int N>
struct argument_traits<typed_access<T, N>> {
  using view_type = view<T, N>;
  static constexpr bool fixed = true;

  static std::size_t count(const typed_access<T, N>& /*argument*/) { return 1; }
  static void list(const typed_access<T, N>& argument, const access_record**& out) { *out++ = &argument; }
  static view_type bind(const typed_access<T, N>& /*argument*/, const binding*& next) {
    return next++->as_view<T, N>();
  }
  static view_type rebind(const view_type& /*old*/, const binding*& next) { return next++->as_view<T, N>(); }
};

template <>
struct argument_traits<std::vector<any_access>> {
  using view_type = view_list;
  static constexpr bool fixed = false;

  static std::size_t count(const std::vector<any_access>& argument) { return argument.size(); }
  static void list(const std::vector<any_access>& argument, const access_record**& out) {
    for (const any_access& each : argument) *out++ = &each.record();
  }
  static view_type bind(const std::vector<any_access>& argument, const binding*& next) {
    return {argument, std::exchange(next, next + argument.size())};
  }
  static view_type rebind(const view_list& old, const binding*& next) {
    return {old, std::exchange(next, next + old.size())};
  }
};

template <class Argument>
using view_for = typename argument_traits<Argument>::view_type;

inline namespace FERRY_DETAIL_COMPILER {

template <bool TakesQueue, class Body, class... Arguments>
class bound_body final : public view_body {
  using view_tuple = std::tuple<view_for<Arguments>...>;

 public:
  bound_body(Body&& body, [[maybe_unused]] const binding* next, const Arguments&... arguments)
      : body_(std::move(body)), views_{argument_traits<Arguments>::bind(arguments, next)...} {}

  static view_body* make(void* storage, Body&& body, const binding* bindings, const Arguments&... arguments) {
    constexpr bool fits = sizeof(bound_body) <= inline_size && alignof(bound_body) <= alignof(std::max_align_t);
    void* memory = fits ? storage : nullptr;
    return memory != nullptr ? new (memory) bound_body(std::move(body), bindings, arguments...)
                             : new bound_body(std::move(body), bindings, arguments...);
  }

  void run(queue& on, std::string_view label) override { call(on, label, views_); }

  void run_with(queue& on, std::string_view label, const binding* bindings) override {
    view_tuple others = rebind(bindings, std::index_sequence_for<Arguments...>{});
    call(on, label, others);
  }

 private:
  template <std::size_t... Position>
  view_tuple rebind([[maybe_unused]] const binding* next, std::index_sequence<Position...> /*all*/) const {
    return view_tuple{argument_traits<Arguments>::rebind(std::get<Position>(views_), next)...};
  }

  void call([[maybe_unused]] queue& on, [[maybe_unused]] std::string_view label, view_tuple& views) {
    if constexpr (TakesQueue) {
      std::apply([&](auto&... each) { body_(on, each...); }, views);
      check_launches(on, label);
    } else {
      std::apply(body_, views);
    }
  }

  Body body_;
  view_tuple views_;
};

}  // namespace FERRY_DETAIL_COMPILER
}  // namespace ferry::detail
