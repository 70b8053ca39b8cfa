#include "flow/ranks/rank_link.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "core/configuration.hpp"
#include "core/fail.hpp"
#include "flow/ranks/tree.hpp"

namespace ferry::detail {
namespace {

// The first byte of a note.
constexpr char steps_note = 's';
constexpr char gather_note = 'g';
constexpr char break_note = 'b';
constexpr char left_note = 'l';
constexpr char unwinding_note = 'u';
constexpr char caught_note = 'c';
constexpr char overdue_note = 'o';

constexpr std::size_t most_steps_ahead = std::size_t{1} << 18U;
constexpr std::chrono::milliseconds time_between_reminders{200};

std::exception_ptr failure_of(char kind, const std::string& text) {
  return kind == left_note ? std::make_exception_ptr(rank_left{text}) : std::make_exception_ptr(error{text});
}

void append_number(std::string& to, std::uint64_t number) {
  to.append(reinterpret_cast<const char*>(&number), sizeof(number));
}

std::uint64_t take_number(std::string_view& from) {
  std::uint64_t number = 0;
  std::memcpy(&number, from.data(), sizeof(number));
  from.remove_prefix(sizeof(number));
  return number;
}

}  // namespace

rank_link::rank_link(rank_source& ranks, std::function<bool()> fills_cores)
    : own_(ranks.rank),
      ranks_(ranks.size),
      fills_cores_(std::move(fills_cores)),
      patience_(current_configuration()->mpi_patience) {
  std::unique_ptr<transport> opened = ranks.open(*this);
  const std::scoped_lock lock{mutex_};
  wire_ = std::move(opened);
  if (failure_) wire_->abort(failure_);
}

rank_link::~rank_link() {
  std::unique_lock lock{mutex_};
  const std::unique_ptr<transport> ending = std::move(wire_);
  lock.unlock();
}

void rank_link::post(int to, char kind, std::string_view text) {
  if (wire_) wire_->post_note(to, std::string(1, kind).append(text));
}

void rank_link::post_to_others(char kind, std::string_view text) {
  for (int rank = 0; rank < ranks_; ++rank)
    if (rank != own_) post(rank, kind, text);
}

void rank_link::note_step(const signature& step, const std::string& label) {
  so_far_.add(step.value);
  std::unique_lock lock{mutex_};
  changed_.wait(lock, [&] { return own_steps_.size() < most_steps_ahead || failure_; });
  if (ranks_ == 1 || failure_) return;
  note_unwinding();
  append_number(unsent_, check());
  own_steps_.push_back({check(), label});
}

// It is no fault in itself, since all ranks may have thrown alike. It explains a difference that follows.
void rank_link::note_unwinding() {
  const bool is_unwinding = std::uncaught_exceptions() > exceptions_;
  if (is_unwinding ? !unwinding_.insert(own_).second : unwinding_.erase(own_) == 0) return;
  post_to_others(is_unwinding ? unwinding_note : caught_note, {});
}

std::shared_ptr<const void> rank_link::limit_wait_if_unwinding() noexcept try {
  if (std::uncaught_exceptions() <= exceptions_) return nullptr;
  const auto deadline = std::make_shared<clock::time_point>(clock::now() + patience_);
  const std::scoped_lock lock{mutex_};
  deadline_ = deadline;
  return deadline;
} catch (const std::bad_alloc&) {
  return nullptr;
}

void rank_link::on_tick() {
  const std::scoped_lock lock{mutex_};
  if (!unsent_.empty()) post((own_ + 1) % ranks_, steps_note, std::exchange(unsent_, {}));
  compare_steps();
  if (const auto deadline = deadline_.lock(); deadline && clock::now() >= *deadline) {
    *deadline = clock::now() + time_between_reminders;
    remind_others();
  }
  watch_previous_rank();
}

// It may be slow, or wait outside the flow for this rank, and nothing tells the two apart.
void rank_link::watch_previous_rank() {
  const clock::time_point now = clock::now();
  if (own_steps_.empty() || std::exchange(compared_at_tick_, compared_) != compared_) level_at_ = now;
  if (has_named_laggard_ || failure_ || now - level_at_ < std::max(patience_, std::chrono::seconds{1})) return;
  has_named_laggard_ = true;
  std::fprintf(
      stderr,
      "ferry: rank %d has come to %s, and rank %d has not in %lld s. Unless it is only slow, it has left out a call "
      "that all ranks must make; see FERRY_MPI_PATIENCE\n",
      own_, own_steps_.front().label.c_str(), previous_rank(),
      static_cast<long long>(std::chrono::duration_cast<std::chrono::seconds>(now - level_at_).count()));
}

// Only a rank itself knows whether it is behind because it is unwinding too. But one without a flow would not answer.
void rank_link::remind_others() {
  if (!own_steps_.empty() && compared_ == 0) return report_lone_exception(own_, previous_rank());
  std::string steps;
  append_number(steps, steps_taken());
  post_to_others(overdue_note, steps);
}

void rank_link::on_note(int from, std::string note) {
  std::string_view text = std::string_view{note}.substr(1);
  const std::scoped_lock lock{mutex_};
  if (note[0] == break_note || note[0] == left_note) return break_off(failure_of(note[0], std::string{text}));
  if (note[0] == unwinding_note) return void(unwinding_.insert(from));
  if (note[0] == caught_note) return void(unwinding_.erase(from));
  if (note[0] == overdue_note) {
    if (steps_taken() < take_number(text) && deadline_.expired()) report_lone_exception(from, own_);
    return;
  }
  if (note[0] == gather_note) {
    gathered_[from].emplace_back(text);
    return changed_.notify_all();
  }
  while (!text.empty()) previous_ranks_steps_.push_back(take_number(text));
  compare_steps();
}

void rank_link::compare_steps() {
  if (own_steps_.size() >= most_steps_ahead) changed_.notify_all();
  for (; !own_steps_.empty() && !previous_ranks_steps_.empty() && !failure_; ++compared_) {
    if (own_steps_.front().check != previous_ranks_steps_.front()) {
      report_difference(previous_rank(), fmt::format("at step {}, which on rank {} is {}", compared_ + 1, own_,
                                                     own_steps_.front().label));
    }
    own_steps_.pop_front();
    previous_ranks_steps_.pop_front();
  }
}

void rank_link::on_mismatch(int peer) {
  const std::scoped_lock lock{mutex_};
  report_difference(peer, "before a message between them");
}

void rank_link::on_loss(std::exception_ptr cause) {
  const std::scoped_lock lock{mutex_};
  break_off(failure_of(left_note, describe(cause)));
}

void rank_link::report_lone_exception(int thrower, int other) {
  break_off_all(left_note,
                fmt::format("rank {} has thrown an exception that rank {} has not, and so has left their program",
                            thrower, other));
}

void rank_link::report_difference(int peer, const std::string& detail) {
  if (unwinding_.contains(own_) != unwinding_.contains(peer))
    return unwinding_.contains(own_) ? report_lone_exception(own_, peer) : report_lone_exception(peer, own_);
  break_off_all(break_note, fmt::format("ranks {} and {} submit different programs: they part {}; all ranks must make "
                                        "the same calls to their flow, with the same labels and slices",
                                        std::min(own_, peer), std::max(own_, peer), detail));
}

void rank_link::give_up(const std::exception_ptr& cause) {
  const std::scoped_lock lock{mutex_};
  break_off_all(break_note, fmt::format("rank {} cannot go on: {}", own_, describe(cause)));
}

void rank_link::break_off_all(char kind, const std::string& text) {
  if (failure_) return;
  post_to_others(kind, text);
  break_off(failure_of(kind, text));
}

void rank_link::break_off(std::exception_ptr cause) {
  if (failure_) return;
  failure_ = std::move(cause);
  is_broken_ = true;
  if (wire_) wire_->abort(failure_);
  changed_.notify_all();
}

std::exception_ptr rank_link::failure() {
  if (!is_broken_) return nullptr;
  const std::scoped_lock lock{mutex_};
  return failure_;
}

std::string rank_link::next_from(int rank, std::unique_lock<std::mutex>& lock) {
  std::deque<std::string>& inbox = gathered_[rank];
  changed_.wait(lock, [&] { return !inbox.empty() || failure_; });
  if (inbox.empty()) std::rethrow_exception(failure_);
  std::string_view text = inbox.front();
  if (take_number(text) != check()) {
    report_difference(rank, "before a call that waits for all ranks");
    std::rethrow_exception(failure_);
  }
  std::string entries{text};
  inbox.pop_front();
  return entries;
}

std::vector<std::string> rank_link::gather(const std::string& own) {
  std::string entries;  // the rank, the size and the text of each that is not empty
  if (!own.empty()) {
    append_number(entries, static_cast<std::uint64_t>(own_));
    append_number(entries, own.size());
    entries += own;
  }
  std::unique_lock lock{mutex_};
  if (failure_) std::rethrow_exception(failure_);
  const auto pass_to = [&](index_t rank) {
    std::string text;
    append_number(text, check());
    post(static_cast<int>(rank), gather_note, text + entries);
  };
  const range children = tree_children(own_, ranks_);
  // A note rouses this rank's transport too, which may have been idle.
  if (children.size() > 0) post((own_ + 1) % ranks_, steps_note, std::exchange(unsent_, {}));
  for (index_t child = children.begin; child < children.end; ++child)
    entries += next_from(static_cast<int>(child), lock);
  if (own_ != 0) {
    pass_to(tree_parent(own_));
    entries = next_from(static_cast<int>(tree_parent(own_)), lock);
  }
  for (index_t child = children.begin; child < children.end; ++child) pass_to(child);

  std::vector<std::string> all(static_cast<std::size_t>(ranks_));
  for (std::string_view rest = entries; !rest.empty();) {
    std::string& text = all[take_number(rest)];
    const std::size_t size = take_number(rest);
    text = rest.substr(0, size);
    rest.remove_prefix(size);
  }
  return all;
}

}  // namespace ferry::detail
