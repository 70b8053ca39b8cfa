#include "openmp/task.hpp"

#include <algorithm>
#include <cstring>
#include <new>

#include "flow/front/stored_task.hpp"
#include "flow/structure/family.hpp"
#include "openmp/crew.hpp"
#include "openmp/refusal.hpp"
#include "openmp/stacks.hpp"

namespace ferry::openmp {
namespace {

/// Finding a task to run takes time for each flow that is open.
constexpr std::size_t most_generations = 256;

thread_local task* innermost = nullptr;

/// A task's own copy of its arguments. It never moves, since the program's constructors may have made it.
class argument_copy {
 public:
  explicit argument_copy(const task_code& code)
      : alignment_(std::align_val_t{std::max<std::size_t>(code.alignment, 1)}) {
    if (!fits(code)) outside_ = ::operator new(code.size, alignment_);
    if (code.copy != nullptr) {
      code.copy(get(), code.arguments);
    } else if (code.size != 0) {
      std::memcpy(get(), code.arguments, code.size);
    }
    if (code.range != nullptr) std::memcpy(get(), code.range, sizeof(iterations));
  }
  argument_copy(const argument_copy&) = delete;
  argument_copy& operator=(const argument_copy&) = delete;
  ~argument_copy() {
    if (outside_ != nullptr) ::operator delete(outside_, alignment_);
  }

  [[nodiscard]] void* get() { return outside_ != nullptr ? outside_ : inside_; }

 private:
  static bool fits(const task_code& code) { return code.size <= sizeof(inside_) && code.alignment <= 16; }

  alignas(16) std::byte inside_[64];  // NOLINT(*-member-init)
  void* outside_ = nullptr;
  std::align_val_t alignment_;
};

class deferred_task final : public detail::unbound_body {
 public:
  struct parts {
    void (*function)(void*);
    team* of;
    children::tally* group;
    controls settings;
    bool is_final;
  };

  deferred_task(const task_code& code, const parts& given) : arguments_(code), own_(given) {}

  void run_with(queue& /*on*/, std::string_view /*label*/, const detail::binding* /*none*/) noexcept override {
    run_with_room([this] {
      member seat{*own_.of, static_cast<int>(detail::running_task::current()->worker)};
      const task running{seat, own_.settings, own_.is_final, true};
      own_.function(arguments_.get());
    });
    if (own_.group != nullptr) own_.group->count_one();
  }

 private:
  argument_copy arguments_;
  parts own_;
};
static_assert(sizeof(deferred_task) <= detail::task_body::inline_size);

/// What a thread is outside all regions. It is never destroyed, since destructors at the thread's end may use OpenMP.
task& start_initial_task() {
  struct initial {
    team alone{nullptr, 1, nullptr};
    member only{alone, 0};
    task outermost{only, environment::get().initial, false, false};
  };
  alignas(initial) thread_local std::byte memory[sizeof(initial)];
  return (new (memory) initial)->outermost;
}

}  // namespace

task& task::current() { return innermost != nullptr ? *innermost : start_initial_task(); }

task::task(member& on, const controls& inherited, bool final, bool is_explicit)
    : seat(on),
      settings(inherited),
      is_final(final),
      is_explicit_(is_explicit),
      outer_(std::exchange(innermost, this)) {}

task::~task() {
  children_.reset();
  innermost = outer_;
}

void task::fork(void (*function)(void*), void* arguments, unsigned wanted_threads, const loop_plan* first) {
  const unsigned wanted = wanted_threads != 0 ? wanted_threads : static_cast<unsigned>(settings.threads);
  auto threads = static_cast<int>(std::min(wanted, static_cast<unsigned>(environment::get().thread_limit)));
  if (seat.of.active_level >= settings.most_active_levels) threads = 1;
  if (threads > 1 && seat.of.active_level > 0) refuse("nested parallelism");

  team all{threads > 1 ? &crew::of_size(threads) : nullptr, threads, &seat};
  controls inner = settings;
  if (const std::vector<int>& list = environment::get().threads_by_level; all.level < std::ssize(list))
    inner.threads = list[static_cast<std::size_t>(all.level)];
  const auto take_part = [&](int number) {
    member own{all, number};
    const task implicit{own, inner, false, false};
    if (first != nullptr) own.enter_loop(*first);
    function(arguments);
  };
  if (threads == 1) return take_part(0);
  or_give_up([&] { all.workers->run(std::cref(take_part)); });
}

void task::barrier() {
  wait_for_children();
  seat.barrier();
}

// A flow for children costs many tasks' time. So an explicit task has none for as long as no worker would take them.
bool task::defers(const task_clauses& clauses) const {
  if (seat.of.workers == nullptr || is_final || !clauses.may_be_deferred) return false;
  if (children_ || !is_explicit_) return true;
  if (clauses.after.empty() && !seat.of.workers->has_idle_workers()) return false;
  const detail::family* const siblings = detail::running_task::current()->siblings;
  return siblings == nullptr || siblings->generation() < most_generations;
}

void task::spawn(const task_code& code, const task_clauses& clauses) {
  if (!defers(clauses)) {
    wait_for(clauses.after);
    return run_with_room([&] {
      argument_copy arguments{code};
      const task included{seat, settings, is_final || clauses.is_final, true};
      code.function(arguments.get());
    });
  }
  const deferred_task::parts parts{code.function, &seat.of, groups_.empty() ? nullptr : &groups_.front(), settings,
                                   clauses.is_final};
  std::pair all{&code, &parts};
  or_give_up([&] {
    if (!children_) children_.emplace();
    if (parts.group != nullptr) {
      if (parts.group->of == nullptr) parts.group->of = &*children_;
      ++parts.group->unfinished;
    }
    const children::body_maker make = [](void* given, bool, const detail::binding*,
                                         void* storage) -> detail::view_body* {
      const auto [own_code, own_parts] = *static_cast<decltype(all)*>(given);
      return new (storage) deferred_task{*own_code, *own_parts};
    };
    children_->submit(clauses.after, std::clamp(clauses.priority, 0, environment::get().highest_priority),
                      reinterpret_cast<const void*>(code.function), make, &all);
  });
}

void task::wait_for_children() {
  if (children_) children_->wait();
}

void task::wait_for(std::span<const dependence> before) {
  if (children_ && !before.empty()) or_give_up([&] { children_->wait_for(before); });
}

void task::end_group() {
  if (children_) children_->wait_for(groups_.front());
  groups_.pop_front();
}

}  // namespace ferry::openmp
