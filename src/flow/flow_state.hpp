#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>

#include <ferry/flow/flow.hpp>

#include "device/idle_memory.hpp"
#include "flow/engine.hpp"
#include "flow/files/file_ledger.hpp"
#include "flow/front/fold_backlog.hpp"
#include "flow/loan_book.hpp"
#include "flow/ranks/distributor.hpp"
#include "flow/structure/parent_views.hpp"
#include "flow/turn_lock.hpp"

namespace ferry::detail {

class local_adoption;

/// The front end of a flow: it lets one call in at a time, refuses bad input before anything is planned, and reports
/// failures. The flow, its data and its unsubmitted tasks share it, so it may outlast the flow.
class flow_state : public std::enable_shared_from_this<flow_state> {
 public:
  explicit flow_state(const flow_options& options);
  flow_state(const flow_options& options, const rank_set& ranks);
  /// For the children of a task, whose body must close it.
  flow_state(const running_task& parent, const parent_views& views);
  ~flow_state();

  // For any thread at any time.
  [[nodiscard]] const flow_setup& setup() const { return setup_; }
  [[nodiscard]] flow_progress progress() const;
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int rank_count() const { return rank_count_; }
  [[nodiscard]] graph& operations() { return graph_; }
  /// Whether the caller is a task of this flow, or is within a call to it. For a flow of children, all but
  /// their parent are.
  [[nodiscard]] bool is_inside() const {
    return graph_.owns_this_thread() || turns_.is_held_here() ||
           (parent_ != nullptr && running_task::current() != parent_ && !is_closed());
  }
  [[nodiscard]] bool is_closed() const { return closed_.load(std::memory_order_acquire); }

  data_slice adopt(std::string_view name, const erased_view& memory, std::size_t alignment, bool writable,
                   std::shared_ptr<const void> owner, const distribution& owners);
  data_slice adopt_local(const local_adoption& blocks);
  data_slice create(std::string_view name, const erased_view& shape, std::size_t alignment, layout order,
                    const distribution& owners);
  data_slice create_token(std::string_view name);
  /// On a thread that could not wait, such as a worker destroying a body, these are put off until the next call.
  void release(data_state& data) noexcept;
  void take_back(const loan_record& lent) noexcept;

  /// To the host, if `to` is null or is a queue of the host.
  loan_record lend(access_record access, queue* to);
  [[nodiscard]] std::string validity(const data_slice& slice);
  void for_own_blocks(const data_slice& slice, const std::vector<any_access>& accesses,
                      const std::function<void(const data_slice&)>& submit);
  [[nodiscard]] rank_traffic traffic();
  void wait();
  void wait_for_tasks();

  /// For whoever has the turn.
  [[nodiscard]] file_ledgers& ledgers() { return ledgers_; }

  /// Waits, and ends all data and threads. Returns what to say of a failure that the program has not seen.
  std::optional<std::string> close() noexcept;

 private:
  friend class submission;
  class turn;
  struct caller;
  enum class patience : std::uint8_t { waits, gives_up };
  /// A step that was put off must not block its thread, which may be the one to end a detached task.
  enum class urgency : std::uint8_t { now, not_before_detached_tasks };
  /// False if it has to be put off again.
  using clean_up_step = std::function<bool(urgency)>;

  data_slice make_handle(std::string_view name, const data_shape& shape);
  void set_owners(const data_slice& whole, const distribution& owners) const;
  /// Throws if the call is one for all ranks, and comes from for_own_blocks.
  void refuse_in_own_block(std::string_view call) const;
  /// Tells the other ranks of a new array, if there are any.
  void spread(const data_slice& whole, spread_array::kind of);
  void begin_wait();
  void begin_wait_for_tasks();
  /// Makes adopted memory current and unused. False if it gave way to a detached task.
  bool end_data(data_state& data, urgency of_end);
  /// The ranks' part in close(). Returns what to say of a failure that the program has not seen.
  std::optional<std::string> leave_ranks(const shared_failure& unseen) noexcept;
  /// Call before planning. It may give up the turn for a while.
  void resume() {
    if (!graph_.has_room() || engine_->has_handed_back()) resume_slowly();
  }
  [[gnu::noinline]] void resume_slowly();
  [[nodiscard]] data_owner& owner_for(const caller& who, const data_slice& slice) const;
  void add_use(const caller& who, const access_record& access, bool may_be_unwritten = false);
  void check_uses(const caller& who, std::span<const use> of_one_access, bool may_be_unwritten) const;
  /// Returns the poison that stands in the way, if any.
  [[nodiscard]] shared_failure grant(const access_record& access, loan_record& lent, queue* to);
  /// These return nothing if other calls have come in meanwhile, and the loan has to be planned again.
  [[nodiscard]] std::optional<shared_failure> lend_to_host(access_mode mode, binding& lent, duration hold);
  [[nodiscard]] std::optional<shared_failure> lend_to_queue(loan_record& lent, queue& to, duration hold);
  [[noreturn]] void refuse_loan(const data_owner& of, failure& poison);
  /// For calls from destructors, which cannot throw. A step that cannot be taken now is put off.
  template <class Step>
  void clean_up(const Step& step, patience with_others) noexcept;
  bool clean_up_now(const clean_up_step& step, urgency of_step) noexcept;
  void defer(clean_up_step step);
  void release_deferred();
  void offer_idle_memory();
  /// For any thread. It does nothing while another call is under way.
  void spare_memory(device_state& device);

  // These may give up the turn for a while, and throw if the flow is destroyed meanwhile.

  template <class Wait>
  void step_out(Wait wait);
  /// Keeps the turn for `hold` first. False if another call came in.
  template <class Wait>
  bool waits_undisturbed(duration hold, Wait wait);
  void await_room();
  void await(const operation_ref& marker);
  void await_through(std::uint64_t last);
  /// Returns the last operation that it waited for, as does hand_back.
  std::uint64_t await_all();
  std::uint64_t hand_back();
  /// Also writes it back. False if it gave way to a detached task.
  bool await_users(data_state& adopted, urgency of_end);
  void rethrow_failure(std::uint64_t last);

  /// False if a loan keeps some adopted memory from being current.
  bool write_back();

  const running_task* const parent_ = nullptr;  ///< of a flow of children, as are the views
  const parent_views* const parents_views_ = nullptr;
  const int rank_ = 0, rank_count_ = 1;
  const flow_setup setup_;
  graph graph_;
  loan_book loans_;

  turn_lock turns_{graph_.other_callers()};
  std::optional<engine> engine_;      ///< until the flow is closed
  std::optional<distributor> ranks_;  ///< likewise, if it was made for ranks
  /// Within for_own_blocks: what the tasks may touch.
  std::optional<std::vector<access_record>> own_block_;
  footprint touched_;
  fold_backlog folds_;
  file_ledgers ledgers_;
  std::atomic<bool> closed_ = false;

  std::mutex deferred_mutex_;
  std::list<clean_up_step> deferred_;
  std::atomic<bool> any_deferred_ = false;

  std::optional<memory_holder> holder_;  ///< last, since other threads call through it
};

}  // namespace ferry::detail
