#include "openmp/team.hpp"

#include <algorithm>

#include "openmp/crew.hpp"

namespace ferry::openmp {

team::team(crew* threads, int count, const member* encountered_by)
    : workers(threads),
      size(count),
      parent(encountered_by),
      level(parent != nullptr ? parent->of.level + 1 : 0),
      active_level(parent != nullptr ? parent->of.active_level + (count > 1 ? 1 : 0) : 0) {}

void member::barrier() {
  if (of.size == 1) return;
  const unsigned passed = of.barriers_passed_;
  if (++of.arrived_ < of.size) return crew::work_until([&] { return of.barriers_passed_ != passed; });
  of.arrived_ = 0;
  ++of.barriers_passed_;
  of.workers->wake();
}

bool member::takes_single() {
  std::uint64_t earlier = singles_seen_++;
  return of.singles_taken_.compare_exchange_strong(earlier, singles_seen_);
}

void member::enter_loop(const loop_plan& plan) {
  plan_ = plan;
  chunks_taken_ = 0;
  // No larger than the loop, so that sums of chunks do not wrap around.
  plan_.chunk = std::min(plan.chunk, plan.bounds.count);
  if (plan.kind == schedule::dynamic || plan.kind == schedule::guided)
    plan_.chunk = std::max<std::uint64_t>(plan_.chunk, 1);

  const std::scoped_lock lock{of.mutex_};
  if (!of.loops_) of.loops_.emplace();
  const std::uint64_t position = loops_seen_++ - of.loops_ended_;
  if (position == of.loops_->size()) of.loops_->emplace_back().members_left = of.size;
  loop_ = &(*of.loops_)[position];
}

void member::leave_loop() {
  const std::scoped_lock lock{of.mutex_};
  if (--loop_->members_left != 0) return;
  of.loops_.value().pop_front();  // members leave loops in order, so this is the oldest
  ++of.loops_ended_;
}

std::optional<iterations> member::next_chunk() {
  const std::uint64_t count = plan_.bounds.count;
  if (plan_.kind == schedule::dynamic) {
    const std::uint64_t first = loop_->taken.fetch_add(plan_.chunk, std::memory_order_relaxed);
    if (first >= count) return {};
    return {{first, first + std::min(plan_.chunk, count - first)}};
  }
  if (plan_.kind != schedule::guided) return next_fixed_chunk();
  for (std::uint64_t first = loop_->taken; first < count;) {
    const std::uint64_t left = count - first, share = (left - 1) / static_cast<std::uint64_t>(of.size) + 1;
    const std::uint64_t end = first + std::min(std::max(share, plan_.chunk), left);
    if (loop_->taken.compare_exchange_weak(first, end)) return {{first, end}};
  }
  return {};
}

// As the compiler cuts a static loop by itself, since two such loops must give a thread the same iterations.
std::optional<iterations> member::next_fixed_chunk() {
  const std::uint64_t count = plan_.bounds.count, round = chunks_taken_++;
  const auto members = static_cast<std::uint64_t>(of.size), own = static_cast<std::uint64_t>(number);
  const auto start_of = [&](std::uint64_t each) {
    if (plan_.kind == schedule::fixed && plan_.chunk != 0)
      return std::min((round * members + each) * plan_.chunk, count);
    return round != 0 ? count : each * (count / members) + std::min(each, count % members);
  };
  if (start_of(own) == start_of(own + 1)) return {};
  return {{start_of(own), start_of(own + 1)}};
}

}  // namespace ferry::openmp
