#pragma once

#include "core/fail.hpp"
#include "device/host_call.hpp"
#include "flow/flow_state.hpp"

namespace ferry::detail {

/// Who is calling, for errors.
struct flow_state::caller {
  std::string_view what;
  std::optional<std::string_view> name = {};

  [[nodiscard]] std::string text() const { return name ? fmt::format("{} \"{}\"", what, *name) : std::string{what}; }
};

/// The right to use the engine.
class flow_state::turn {
 public:
  explicit turn(flow_state& flow) : flow_(flow), lock_(flow.turns_) {}
  turn(flow_state& flow, std::unique_lock<turn_lock> lock) : flow_(flow), lock_(std::move(lock)) {}
  /// Throws if the call cannot be made.
  turn(flow_state& flow, const caller& who) : turn(from_outside(flow, who)) {
    if (flow_.any_deferred_.load(std::memory_order_acquire)) flow_.release_deferred();
    if (!flow_.engine_) fail("{} came after its flow was destroyed", who.text());
    if (flow_.graph_.damaged())
      fail<out_of_memory>("{} is refused: the flow ran out of host memory while planning, and is unusable", who.text());
  }

 private:
  [[noreturn, gnu::noinline]] static void refuse_from_inside(const flow_state& flow, const caller& who) {
    if (flow.parent_ != nullptr)
      fail("{} came to a flow of children, which only its parent's body may call", who.text());
    fail("{} came from a task of the same flow; a task's body may not call its flow, but run_nested gives it another",
         who.text());
  }

  static flow_state& from_outside(flow_state& flow, const caller& who) {
    if (flow.is_inside()) refuse_from_inside(flow, who);
    refuse_in_host_call("call a flow");
    return flow;
  }

  flow_state& flow_;
  std::unique_lock<turn_lock> lock_;
};

template <class Wait>
void flow_state::step_out(Wait wait) {
  {
    const turn_lock::pause others_may_call{turns_};
    wait();
  }
  if (!engine_) fail("a flow was destroyed while a call to it was waiting");
}

}  // namespace ferry::detail
