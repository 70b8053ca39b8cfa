#include "flow/random_program.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <optional>

#include "flow/modelled_task.hpp"
#include "support/arrays.hpp"
#include "support/scratch_folder.hpp"

namespace ferry::test {
namespace {

bool conflict(const argument& a, const argument& b) {
  if (a.array != b.array || (a.mode == access_mode::read && b.mode == access_mode::read)) return false;
  return a.array->overlap(a.slice, b.slice);
}

struct pending_fetch {
  std::function<std::vector<std::uint8_t>()> get;
  std::vector<std::uint8_t> expected;
};

/// A queue of the program's own, with a digest of all that it has seen on loan.
struct borrower {
  explicit borrower(const device& on) : line(on), digest("digest", on, {expected.size()}) {}

  std::vector<std::uint8_t> expected = std::vector<std::uint8_t>(8);
  queue line;
  array<std::uint8_t> digest;
};

flow random_flow(dice& roll, const program_options& given) {
  // A task has at most four arguments of 2 KiB, so the smallest limit is barely enough for one.
  const std::array<std::size_t, 4> limits{8192, 8192, 12288, 1U << 20U};
  const std::array<std::size_t, 4> windows{1, 7, 64, 0};
  const flow_options options{given.devices, roll.one_of(limits), static_cast<int>(roll.between(1, 4)),
                             roll.one_of(windows)};
  return given.ranks ? flow{*given.ranks, options} : flow{options};
}

class program {
 public:
  program(dice& roll, const program_options& options)
      : roll_(roll), options_(options), flow_(random_flow(roll, options)) {
    arrays_.resize(static_cast<std::size_t>(roll.between(1, 6)));
    for (auto& each : arrays_) renew(each);
    if (options.devices_fail) return;
    for (const device& each : options.devices) borrowers_.emplace_back(each);
  }

  void run() {
    for (int step = 0; step < options_.steps && !testing::Test::HasFailure(); ++step) {
      switch (roll_.between(0, 59)) {
        case 0: wait_and_change(); break;
        case 1: expect_failures_of([&] { flow_.wait_for_tasks(); }); break;
        case 2: renew(roll_.one_of(arrays_)); break;
        case 3: borrow(random_argument()); break;
        case 4:
        case 5: borrow_for_a_queue(random_argument()); break;
        case 6: fetch(random_argument()); break;
        case 7: prefetch(random_argument()); break;
        case 8: discard_and_overwrite(random_argument()); break;
        case 9: record(); break;
        case 10:
        case 11:
        case 12:
        case 13:
        case 14: replay(); break;
        case 15:
        case 16: loop_over(random_argument()); break;
        case 17: pass_through_a_file(random_argument()); break;
        case 18: anything_fails() ? void() : group_.wait(); break;
        default: submit_random_task();
      }
    }
    for (auto& each : arrays_) borrow({each.get(), each->whole(), access_mode::read});
    wait_and_change();
    for (const borrower& each : borrowers_) EXPECT_EQ(values_of(each.digest), each.expected);
    for (const pending_fetch& each : fetches_) EXPECT_EQ(each.get(), each.expected);
    EXPECT_TRUE(options_.ranks || token_.actual == token_.expected);  // ranks do not share what it guards
  }

 private:
  argument random_argument() {
    const std::array modes{access_mode::read, access_mode::read, access_mode::write, access_mode::update};
    modelled_array& array = *roll_.one_of(arrays_);
    return {&array, array.random_slice(roll_), roll_.one_of(modes)};
  }

  [[nodiscard]] bool is_lent(const argument& wanted) const {
    return std::ranges::any_of(on_loan_, [&](const argument& lent) { return conflict(wanted, lent); });
  }

  /// The program goes on while a slice is away.
  void go_on_without(const argument& lent) {
    if (options_.devices_fail || on_loan_.size() > 2) return;
    // A loan may leave one rank without room, which the model could not foresee.
    if (options_.ranks && !options_.devices.empty() && flow_.memory_limit(options_.devices[0]) < 65536) return;
    on_loan_.push_back(lent);
    for (index_t steps = roll_.between(-5, 10); steps > 0; --steps) {
      switch (roll_.between(0, 15)) {
        case 0: borrow(random_argument()); break;
        case 1: borrow_for_a_queue(random_argument()); break;
        case 2: options_.tasks_throw || options_.ranks ? void() : flow_.wait(); break;
        default: submit_random_task();
      }
    }
    on_loan_.pop_back();
  }

  [[nodiscard]] bool anything_fails() const { return options_.tasks_throw || options_.devices_fail; }

  /// A message may spoil more than its failed task did, and each rank is then left with contents of its own.
  [[nodiscard]] bool is_in_doubt() const { return options_.ranks && first_failure_; }
  [[nodiscard]] bool is_poisoned(const argument& wanted) const {
    return is_in_doubt() || wanted.array->is_poisoned(wanted.slice);
  }

  /// None stands for a host body alone.
  std::vector<device> random_places() {
    if (options_.devices.empty() || roll_.one_in(4)) return {};
    if (!roll_.one_in(3)) return {roll_.one_of(options_.devices)};
    std::vector<device> anywhere = options_.devices;
    anywhere.push_back(host());
    return anywhere;
  }

  modelled_task random_task(std::vector<device> places) {
    modelled_task task{++tasks_, {}, std::move(places)};
    const auto adds_atomically = [](const device& it) { return detail::runs_kernels(it.backend(), backend::host); };
    const std::array rare_modes{
        access_mode::commute, access_mode::commute, access_mode::reduce, access_mode::reduce_anew,
        std::ranges::all_of(task.places, adds_atomically) ? access_mode::concurrent : access_mode::commute};
    for (index_t count = roll_.between(1, cell_work::most_parts); count > 0; --count) {
      argument& added = task.arguments.emplace_back(random_argument());
      if (roll_.one_in(4)) added.mode = roll_.one_of(rare_modes);
      if (added.mode < access_mode::reduce && roll_.one_in(5))
        added.slice = added.array->random_slice(roll_, roll_.one_in(2) ? seen_as::flat : seen_as::bytes);
    }
    // Whether a task is skipped for another that it commutes with depends on their order, which its other output shows.
    if (anything_fails() &&
        std::ranges::count(task.arguments, access_mode::read, &argument::mode) + 1 < std::ssize(task.arguments)) {
      for (argument& each : task.arguments)
        if (each.mode == access_mode::commute || each.mode == access_mode::concurrent) each.mode = access_mode::update;
    }
    task.priority = roll_.one_in(4) ? static_cast<int>(roll_.between(-2, 2)) : 0;
    task.has_scratch = task.arguments.size() <= 2 && roll_.one_in(6);
    task.guard = !anything_fails() && roll_.one_in(12) ? &token_ : nullptr;
    if (options_.ranks && roll_.one_in(3)) task.rank = static_cast<int>(roll_.between(0, flow_.ranks() - 1));
    task.guard_commutes = roll_.one_in(2);
    if (roll_.one_in(6))
      task.done_by = roll_.one_in(2) ? modelled_task::doer::child : modelled_task::doer::other_thread;
    if (roll_.one_in(12)) task.group = group_;
    return task;
  }

  void submit_random_task() {
    modelled_task task = random_task(random_places());
    task.throws = options_.tasks_throw && roll_.one_in(40);
    if (std::ranges::none_of(task.arguments, [&](const argument& each) { return is_lent(each); })) submit(task);
  }

  void submit(const modelled_task& task) {
    try {
      task.submit(flow_);
    } catch (const out_of_memory&) {
      if (!options_.devices_fail && on_loan_.empty()) throw;
      return;  // it has had no effect
    }
    model(task);
  }

  void model(const modelled_task& task) {
    const modelled_task::outcome end = task.carry_out();
    if (end != modelled_task::outcome::ran && !first_failure_)
      first_failure_ = end == modelled_task::outcome::threw ? task.seed : 0;
  }

  void record() {
    recorded_.clear();
    std::vector<device> places = random_places();
    for (index_t count = roll_.between(1, 8); count > 0; --count) {
      if (roll_.one_in(5)) places = random_places();
      recorded_.push_back(random_task(places));
    }
    recording_ = flow_.record([&] {
      for (const modelled_task& each : recorded_) each.submit(flow_);
    });
  }

  void replay() {
    if (recorded_.empty()) record();
    // A stretch is skipped as a whole.
    for (const modelled_task& task : recorded_)
      for (const argument& each : task.arguments)
        if (each.array->is_poisoned(each.slice)) return;
    try {
      flow_.replay(recording_);
    } catch (const out_of_memory&) {
      if (!options_.devices_fail) throw;
      return start_afresh();
    }
    for (const modelled_task& each : recorded_) model(each);
  }

  void fetch(const argument& wanted) {
    if (options_.devices_fail || is_poisoned(wanted)) return;
    fetches_.push_back({wanted.array->fetch(flow_, wanted.slice), bytes_of(wanted.array->model(wanted.slice))});
  }

  void prefetch(const argument& wanted) {
    const std::vector<device> places = random_places();
    wanted.array->prefetch(flow_, wanted.slice, places.empty() ? host() : places[0]);
  }

  void discard_and_overwrite(const argument& wanted) {
    wanted.array->discard(flow_, wanted.slice);
    submit({++tasks_,
            {{wanted.array, wanted.slice, access_mode::write}},
            options_.devices_fail ? std::vector<device>{} : random_places()});
  }

  void loop_over(const argument& wanted) {
    if (options_.devices_fail || is_poisoned(wanted)) return;
    wanted.array->increment_in_a_loop(flow_, wanted.slice, 25 * static_cast<double>(roll_.between(0, 4)));
    wanted.array->model(wanted.slice).for_each_byte([](std::uint8_t& byte) { ++byte; });
  }

  /// The model stays as it is.
  void pass_through_a_file(const argument& wanted) {
    if (options_.devices_fail || options_.ranks || is_poisoned(wanted)) return;
    const modelled_task scribble{++tasks_, {{wanted.array, wanted.slice, access_mode::write}}, random_places()};
    const file store{folder_.path("store"), file_mode::update,
                     roll_.one_in(2) ? file_route::automatic : file_route::threads};
    wanted.array->save_and_restore(flow_, wanted.slice, store, [&] { scribble.submit(flow_); });
  }

  /// False if the program had to start afresh.
  template <class Wait>
  bool expect_failures_of(Wait wait) {
    std::optional<std::uint64_t> reported;
    try {
      wait();
    } catch (const planned_failure& failure) {
      reported = failure.task;
    } catch (const error&) {
      reported = 0;
    }
    if (options_.ranks && first_failure_) {
      EXPECT_TRUE(reported);
      first_failure_.reset();
    } else if (!options_.devices_fail || !reported) {
      EXPECT_EQ(reported, std::exchange(first_failure_, {}));
      return true;
    }
    start_afresh();
    return false;
  }

  void start_afresh() {
    for (auto& each : arrays_) overwrite(*each);
    expect_failures_of([&] { flow_.wait(); });
  }

  void overwrite(modelled_array& array) { submit({++tasks_, {{&array, array.whole(), access_mode::write}}}); }

  void wait_and_change() {
    if (!expect_failures_of([&] { flow_.wait(); })) return;
    for (auto& each : arrays_) {
      if (!each->adopted()) continue;
      EXPECT_TRUE(each->matches_and_heal());
      each->increment(each->random_slice(roll_));
    }
  }

  void borrow(const argument& wanted) {
    const auto& [array, slice, mode] = wanted;
    const bool reads = mode != access_mode::write;
    if (is_lent(wanted) || (reads && is_poisoned(wanted))) return;
    const auto use = [&](const cells& lent) {
      go_on_without(wanted);
      if (reads) {
        EXPECT_EQ(bytes_of(lent), bytes_of(wanted.array->model(wanted.slice)));
      }
      if (wanted.mode == access_mode::read) return;
      for (const cells& part : {lent, wanted.array->model(wanted.slice)}) cell_work{tasks_, 1, {{part, reads, true}}}();
      wanted.array->set_poisoned(wanted.slice, false);
    };
    try {
      queue here{host()};
      array->borrow(flow_, slice, mode, here, use);
    } catch (const error&) {
      if (!options_.devices_fail) throw;
      start_afresh();
    }
  }

  void borrow_for_a_queue(const argument& wanted) {
    const bool reads = wanted.mode != access_mode::write;
    const bool writes = wanted.mode != access_mode::read;
    if (borrowers_.empty() || is_lent(wanted) || (reads && is_poisoned(wanted)) || is_in_doubt()) return;
    borrower& to = roll_.one_of(borrowers_);
    const auto work_on = [&, seed = ++tasks_](const cells& slice, const view<std::uint8_t>& digest) {
      return cell_work{seed, 2, {{slice, reads, writes}, {cells::of(digest), true, true}}};
    };
    try {
      wanted.array->borrow(flow_, wanted.slice, wanted.mode, to.line, [&](const cells& lent) {
        go_on_without(wanted);
        enqueue_work(to.line, work_on(lent, to.digest.view()));
      });
    } catch (const out_of_memory&) {
      if (on_loan_.empty()) throw;
      return;
    }
    work_on(wanted.array->model(wanted.slice), as_view(to.expected))();
    if (writes) wanted.array->set_poisoned(wanted.slice, false);
  }

  void renew(std::unique_ptr<modelled_array>& array) {
    recording_ = {};
    recorded_.clear();
    if (array) {
      array->drop_handle();
      EXPECT_TRUE(options_.devices_fail || is_in_doubt() || array->matches_and_heal());
    }
    const bool use_devices = !options_.devices.empty() && !options_.devices_fail;
    array = modelled_array::make(flow_, roll_, use_devices ? roll_.one_of(options_.devices) : host(),
                                 options_.ranks.has_value());
    if (array->adopted()) return;
    submit({++tasks_,
            {{array.get(), array->whole(), access_mode::write}},
            use_devices ? random_places() : std::vector<device>{}});
  }

  dice& roll_;
  const program_options& options_;
  scratch_folder folder_;
  flow flow_;
  task_group group_ = flow_.group("group");
  std::vector<std::unique_ptr<modelled_array>> arrays_;
  std::vector<borrower> borrowers_;
  std::vector<argument> on_loan_;
  modelled_token token_{flow_.token("token")};
  std::vector<modelled_task> recorded_;
  recording recording_;
  std::vector<pending_fetch> fetches_;
  std::uint64_t tasks_ = 0;
  std::optional<std::uint64_t> first_failure_;  ///< the task that throws, or 0 for an error of Ferry's
};

}  // namespace

void check_random_program(dice& roll, const program_options& options) { program{roll, options}.run(); }

}  // namespace ferry::test
