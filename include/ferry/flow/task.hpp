#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <ferry/device/device.hpp>
#include <ferry/flow/access.hpp>
#include <ferry/flow/completion.hpp>
#include <ferry/flow/loop_methods.hpp>
#include <ferry/flow/task_body.hpp>
#include <ferry/flow/task_group.hpp>
#include <ferry/flow/task_options.hpp>
#include <ferry/flow/token.hpp>

namespace ferry {

class flow;

namespace detail {

/// A task as the flow takes it. It points into the caller's frame.
struct task_request {
  std::string_view label;
  std::span<const access_record* const> accesses;
  const task_options& options;
  bool has_host_body;
  bool has_queue_body;
  backend compiled_for;
  void* context;
  /// Called at most once for each kind of body. Without `storage`, or if that is too small, the body is on the heap.
  view_body* (*make_body)(void* context, bool with_queue, const binding* bindings, void* storage);
  const void* kind;                     ///< differs for each type of body
  bool queue_body_is_noexcept = false;  ///< then a capture could not stop it
};

void submit(flow_state& flow, const task_request& request);

/// Throws if the group is of another flow.
void join_group(task_heading& task, const task_group& group);

/// Throws if the task's flow has no such rank.
void place_on_rank(task_heading& task, int rank);

/// For the body of a task that has children.
flow& children_of_this_task();

struct no_body {};

/// A body that takes the result of `First()` before its views.
template <auto First, class Body>
struct led_body {
  template <class... Views>
  void operator()(Views&... views) {
    body(First(), views...);
  }

  Body body;
};

}  // namespace detail

/// A task that has been described but not yet submitted. `run` submits it.
template <class... Arguments>
class [[nodiscard]] task_builder : public detail::loop_methods<task_builder<Arguments...>, Arguments...> {
  friend detail::loop_methods<task_builder, Arguments...>;

  template <class Body>
  static constexpr bool is_host_body = std::is_invocable_v<Body&, detail::view_for<Arguments>&...>;
  template <class Body>
  static constexpr bool is_queue_body = std::is_invocable_v<Body&, queue&, detail::view_for<Arguments>&...>;

 public:
  template <class... Given>
  task_builder(const std::shared_ptr<detail::flow_state>& flow, std::string_view label, Given&&... arguments)
      : heading_{flow, label}, arguments_(std::forward<Given>(arguments)...) {}
  task_builder(detail::task_heading heading, std::tuple<Arguments...> arguments)
      : heading_(std::move(heading)), arguments_(std::move(arguments)) {}

  task_builder& on(place where) & {
    heading_.options.where = std::move(where);
    return *this;
  }
  task_builder on(place where) && { return std::move(on(std::move(where))); }

  /// Runs the task, or the whole loop, on that rank instead of the owner of what it writes.
  task_builder& on_rank(int rank) & {
    detail::place_on_rank(heading_, rank);
    return *this;
  }
  task_builder on_rank(int rank) && { return std::move(on_rank(rank)); }

  /// Among tasks that are ready, higher priorities start first. The default is 0.
  task_builder& priority(int level) & {
    heading_.options.priority = level;
    return *this;
  }
  task_builder priority(int level) && { return std::move(priority(level)); }

  /// In a recording, the queue body is called at each replay, instead of being captured into a graph.
  task_builder& every_replay() & {
    heading_.options.every_replay = true;
    return *this;
  }
  task_builder every_replay() && { return std::move(every_replay()); }

  task_builder& in(const task_group& group) & {
    detail::join_group(heading_, group);
    return *this;
  }
  task_builder in(const task_group& group) && { return std::move(in(group)); }

  /// A body that takes one view for each access runs on a host worker. One that takes a queue before them enqueues
  /// work on the device that the task was given, and does not wait for it.
  template <class Body, class Compiler = detail::this_compiler>
  void run(Body body) const {
    detail::no_body none;
    if constexpr (is_host_body<Body>) {
      submit<Compiler>(body, none);
    } else if constexpr (is_queue_body<Body>) {
      submit<Compiler>(none, body);
    } else {
      static_assert(sizeof(Body) == 0,
                    "a task's body takes one view for each access, of const elements for reads, "
                    "and may take a ferry::queue& before them");
    }
  }

  /// Offers both kinds of body. The flow picks one.
  template <class HostBody, class QueueBody, class Compiler = detail::this_compiler>
  void run(HostBody host_body, QueueBody queue_body) const {
    if constexpr (is_host_body<HostBody> && is_queue_body<QueueBody>) {
      submit<Compiler>(host_body, queue_body);
    } else {
      static_assert(sizeof(HostBody) == 0,
                    "the first body takes one view for each access, and the second a ferry::queue& before them");
    }
  }

  /// The body runs on a host worker, and takes a flow before its views. That flow's tasks may use the memory of the
  /// views, and this task ends after them.
  template <class Body, class Compiler = detail::this_compiler>
  void run_nested(Body body) const {
    static_assert(std::is_invocable_v<Body&, flow&, detail::view_for<Arguments>&...>,
                  "a nested task's body takes a ferry::flow&, and then one view for each access");
    submit_special<Compiler>(detail::led_body<detail::children_of_this_task, Body>{std::move(body)}, true);
  }

  /// The body runs on a host worker, and takes a completion before its views. The task, and its right to the views,
  /// last until that is used.
  template <class Body, class Compiler = detail::this_compiler>
  void run_detached(Body body) const {
    static_assert(std::is_invocable_v<Body&, completion, detail::view_for<Arguments>&...>,
                  "a detached task's body takes a ferry::completion, and then one view for each access");
    submit_special<Compiler>(detail::led_body<detail::detach_this_task, Body>{std::move(body)}, false);
  }

 private:
  template <class Compiler, class HostBody>
  void submit_special(HostBody body, bool has_children) const {
    task_builder special = *this;
    special.heading_.options.is_special = true;
    special.heading_.options.has_children = has_children;
    detail::no_body none;
    special.template submit<Compiler>(body, none);
  }

  template <class Compiler, class HostBody, class QueueBody>
  struct offer {
    static constexpr bool has_host_body = !std::is_same_v<HostBody, detail::no_body>;
    static constexpr bool has_queue_body = !std::is_same_v<QueueBody, detail::no_body>;
    static inline char kind = 0;

    const std::tuple<Arguments...>& arguments;
    HostBody& host_body;
    QueueBody& queue_body;

    template <bool TakesQueue, class Body>
    detail::view_body* bind(Body& body, const detail::binding* bindings, void* storage) const {
      if constexpr (std::is_same_v<Body, detail::no_body>) {
        return nullptr;
      } else {
        using bound = detail::bound_body<TakesQueue, Body, Arguments...>;
        return std::apply([&](const auto&... each) { return bound::make(storage, std::move(body), bindings, each...); },
                          arguments);
      }
    }

    static detail::view_body* make_body(void* context, bool with_queue, const detail::binding* bindings,
                                        void* storage) {
      const auto& self = *static_cast<const offer*>(context);
      return with_queue ? self.template bind<true>(self.queue_body, bindings, storage)
                        : self.template bind<false>(self.host_body, bindings, storage);
    }
  };

  template <class Compiler, class HostBody, class QueueBody>
  void submit(HostBody& host_body, QueueBody& queue_body) const {
    offer<Compiler, HostBody, QueueBody> bodies{arguments_, host_body, queue_body};
    const auto submit_with = [&](const detail::access_record** first) {
      const detail::access_record** last = first;
      std::apply([&](const Arguments&... each) { (detail::argument_traits<Arguments>::list(each, last), ...); },
                 arguments_);
      detail::submit(*heading_.flow,
                     {heading_.label,
                      {first, last},
                      heading_.options,
                      bodies.has_host_body,
                      bodies.has_queue_body,
                      Compiler::target,
                      &bodies,
                      &bodies.make_body,
                      &bodies.kind,
                      std::is_nothrow_invocable_v<QueueBody&, queue&, detail::view_for<Arguments>&...>});
    };
    if constexpr ((detail::argument_traits<Arguments>::fixed && ...)) {
      const detail::access_record* records[sizeof...(Arguments) + 1] = {};
      submit_with(records);
    } else {
      std::vector<const detail::access_record*> records(
          std::apply([](const Arguments&... each) { return (detail::argument_traits<Arguments>::count(each) + ...); },
                     arguments_));
      submit_with(records.data());
    }
  }

  detail::task_heading heading_;
  std::tuple<Arguments...> arguments_;
};

namespace detail {

/// Moves a token to the options, and passes any other argument on.
template <class Argument>
auto unless_token(task_options& options, Argument&& argument) {
  if constexpr (std::is_same_v<std::remove_cvref_t<Argument>, token_access>) {
    options.tokens.push_back(std::forward<Argument>(argument));
    return std::tuple{};
  } else {
    return std::tuple<std::remove_cvref_t<Argument>>{std::forward<Argument>(argument)};
  }
}

template <class... Arguments>
auto make_builder(const std::shared_ptr<flow_state>& flow, std::string_view label, Arguments&&... arguments) {
  if constexpr ((std::is_same_v<std::remove_cvref_t<Arguments>, token_access> || ...)) {
    task_heading heading{flow, label};
    auto others = std::tuple_cat(unless_token(heading.options, std::forward<Arguments>(arguments))...);
    return task_builder{std::move(heading), std::move(others)};
  } else {
    return task_builder<std::remove_cvref_t<Arguments>...>{flow, label, std::forward<Arguments>(arguments)...};
  }
}

}  // namespace detail
}  // namespace ferry
