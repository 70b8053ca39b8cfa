#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <ferry/array/array.hpp>
#include <ferry/core/conversions.hpp>
#include <ferry/core/view.hpp>
#include <ferry/device/device.hpp>
#include <ferry/device/queue.hpp>
#include <ferry/flow/access.hpp>
#include <ferry/flow/data.hpp>
#include <ferry/flow/distribution.hpp>
#include <ferry/flow/future.hpp>
#include <ferry/flow/loan.hpp>
#include <ferry/flow/rank_set.hpp>
#include <ferry/flow/recording.hpp>
#include <ferry/flow/task.hpp>
#include <ferry/flow/token.hpp>

namespace ferry {

/// What is left unset here follows the settings.
struct flow_options {
  std::optional<std::vector<device>> devices = {};  ///< the accelerators to use; the host is always used
  std::size_t device_memory = 0;                    ///< the most bytes to hold on each, within FERRY_DEVICE_MEMORY
  int workers = 0;                                  ///< threads that run host bodies
  std::size_t window = 0;                           ///< the most unfinished tasks and copies before submission blocks
};

/// Counts of tasks and copies since the flow was made.
struct flow_progress {
  std::uint64_t submitted = 0;
  std::uint64_t finished = 0;
};

/// Runs tasks on the host and on devices, with the result that running them one by one in submission order would give.
/// Calls on one flow take turns, and one that blocks lets others in meanwhile. A task's body may not make them.
class flow {
 public:
  flow();
  explicit flow(const flow_options& options);
  /// One program on all those ranks. Each must make the same calls, in the same order and from one thread at a time.
  explicit flow(const rank_set& ranks, const flow_options& options = {});
  /// For Ferry's own use.
  explicit flow(detail::flow_state& state);
  flow(flow&& other) noexcept;
  flow& operator=(flow&& other) noexcept;
  /// Waits, and writes adopted memory back. If a failure has not been reported, prints it and calls std::terminate,
  /// unless an exception is already unwinding the stack.
  ~flow();

  /// Manages memory that the program owns, on the host or on one of the flow's devices. Tasks there use it in place.
  /// The program may touch it again after wait(), through acquire(), or once the adoption has ended. On several
  /// ranks, each must hold the same contents.
  template <class T, int N>
  [[nodiscard]] data<T, N> adopt(std::string_view label, view<T, N> memory, const distribution& owners = {}) {
    return data<T, N>{adopt(label, detail::erase(memory), alignof(T), !std::is_const_v<T>, nullptr, owners)};
  }

  /// The same for an array, which the flow keeps alive.
  template <class T, int N>
  [[nodiscard]] data<T, N> adopt(std::string_view label, const array<T, N>& memory, const distribution& owners = {}) {
    return data<T, N>{
        adopt(label, detail::erase(memory.view()), alignof(T), !std::is_const_v<T>, memory.storage(), owners)};
  }
  template <class T, int N>
  [[nodiscard]] data<T, N> adopt(const array<T, N>& memory) {
    return adopt(memory.label(), memory);
  }

  /// The same for a container, a span or an mdspan, which must outlive the adoption.
  template <viewable Memory>
    requires(!detail::is_view<std::remove_cvref_t<Memory>> && !detail::is_array<std::remove_cvref_t<Memory>>)
  [[nodiscard]] auto adopt(std::string_view label, Memory&& memory, const distribution& owners = {}) {
    static_assert(!detail::temporary_owner<Memory>, "a flow cannot adopt a temporary container");
    return adopt(label, as_view(memory), owners);
  }

  /// Makes an array that takes memory only where it is used. Its contents start undefined.
  template <class T, int N = 1>
  [[nodiscard]] data<T, N> create(std::string_view label, indices<N> extents, layout order = layout::row_major) {
    return create<T, N>(label, extents, distribution{}, order);
  }
  template <class T, int N = 1>
  [[nodiscard]] data<T, N> create(std::string_view label, indices<N> extents, const distribution& owners,
                                  layout order = layout::row_major) {
    return data<T, N>{create(label, {nullptr, extents.values, nullptr, N, sizeof(T)}, alignof(T), order, owners)};
  }

  /// Manages an array that the program has already divided among the ranks. Each gives its own blocks, if any, and
  /// tasks within a block and its ghost cells work in place. It blocks until all ranks have called it.
  template <class T, int N>
  [[nodiscard]] data<T, N> adopt_local(std::string_view label, std::type_identity_t<indices<N>> extents,
                                       const std::vector<local_block<T, N>>& blocks) {
    std::vector<detail::local_block_record> erased;
    erased.reserve(blocks.size());
    for (const local_block<T, N>& each : blocks)
      erased.push_back({each.owned.ranges, detail::erase(each.memory),
                        each.ghosts_before ? each.ghosts_before->values : nullptr, !std::is_const_v<T>});
    return data<T, N>{adopt_local(label, {nullptr, extents.values, nullptr, N, sizeof(T)}, alignof(T), erased)};
  }
  /// The same for one block, with equally many ghost cells on both sides.
  template <class T, int N>
  [[nodiscard]] data<T, N> adopt_local(std::string_view label, std::type_identity_t<indices<N>> extents,
                                       const std::type_identity_t<box<N>>& owned, view<T, N> memory) {
    return adopt_local<T, N>(label, extents, {local_block<T, N>{owned, memory}});
  }
  /// The same for memory that holds this rank's tiles side by side, as the local array of ScaLAPACK does.
  template <class T, int N>
  [[nodiscard]] data<T, N> adopt_local(std::string_view label, std::type_identity_t<indices<N>> extents,
                                       const distribution& owners, view<T, N> memory, layout order) {
    return data<T, N>{adopt_local(label, {nullptr, extents.values, nullptr, N, sizeof(T)}, alignof(T), owners,
                                  detail::erase(memory), order)};
  }

  [[nodiscard]] ferry::token token(std::string_view label);
  [[nodiscard]] task_group group(std::string_view label);

  /// Describes a task. Each argument is the result of reads, writes or their kin, or a std::vector<any_access>.
  template <class... Arguments>
  auto task(std::string_view label, Arguments&&... arguments) {
    return detail::make_builder(state(), label, std::forward<Arguments>(arguments)...);
  }

  /// Calls `submit(box)` for each block of `slice` that this rank owns. The tasks that it submits are this rank's
  /// alone, and may touch the `accesses` within that box.
  template <class T, int N, class Submit>
  void for_own_blocks(const data<T, N>& slice, const std::vector<any_access>& accesses, Submit submit) {
    for_own_blocks(slice.erased(), accesses,
                   [&](const detail::data_slice& block) { submit(data<T, N>{block}.bounds()); });
  }

  /// Calls `submit`, and keeps the tasks that it submits on this thread instead of running them.
  [[nodiscard]] recording record(const std::function<void()>& submit);
  /// Submits the recorded tasks, and does not wait for them.
  void replay(const recording& tasks);

  /// Starts a copy of the slice as it is after the tasks so far. It waits only for those that write the slice.
  template <class T, int N>
  [[nodiscard]] future<std::remove_const_t<T>, N> fetch(const data<T, N>& slice) {
    indices<N> extents;
    for (int d = 0; d < N; ++d) extents[d] = slice.extent(d);
    const array<std::remove_const_t<T>, N> values(slice.label(), host(), extents,
                                                  array_options{.order = slice.bounds().order, .initialise = false});
    return {fetch(slice.erased(), detail::erase(values.view()), values.storage()), values};
  }

  /// Starts to move the slice to a device, or to the host, ahead of the tasks that will read it there.
  template <class T, int N>
  void prefetch(const data<T, N>& slice, const device& to) {
    prefetch(slice.erased(), to);
  }

  /// Declares that the slice's contents are no longer needed, so that they are never written back.
  template <class T, int N>
  void discard(const data<T, N>& slice) {
    discard(writes(slice).slice);
  }

  /// Lets all ranks but one free their copies of the slice. They get them again if they read it.
  template <class T, int N>
  void drop_copies(const data<T, N>& slice) {
    drop_copies(slice.erased());
  }

  /// Says, for people, which parts of the slice's array will be valid where once the tasks so far have run.
  template <class T, int N>
  [[nodiscard]] std::string validity(const data<T, N>& slice) {
    return validity(slice.erased());
  }

  /// Returns when all tasks so far have ended and adopted memory is current, so that the program may read or change it.
  /// Rethrows the first failure that has not been reported.
  void wait();

  /// Returns when all tasks so far have ended, and leaves data where it is. Rethrows as wait() does.
  void wait_for_tasks();

  /// Lends a slice to the calling code, waiting only for the tasks that a host task with this access would wait for.
  /// Rethrows the failure of a task that should have written it.
  template <class T, int N>
  loan<T, N> acquire(detail::typed_access<T, N> access) {
    return loan<T, N>{lend(std::move(access), nullptr)};
  }

  /// Lends a slice, on the queue's device, to the work that is enqueued on `to` until the loan is released. Events
  /// order that work after the device tasks before it, and later tasks after that work. The call waits for no kernel,
  /// unless data has to pass through the host or into adopted memory, or it is the first call after a wait().
  template <class T, int N>
  loan<T, N> acquire(detail::typed_access<T, N> access, queue& to) {
    return loan<T, N>{lend(std::move(access), &to)};
  }

  /// The calling rank, and how many there are. A flow of one process has the one rank 0.
  [[nodiscard]] int rank() const;
  [[nodiscard]] int ranks() const;
  [[nodiscard]] rank_traffic traffic() const;
  /// The accelerators that this flow uses.
  [[nodiscard]] const std::vector<device>& devices() const;
  [[nodiscard]] int workers() const;
  /// The most bytes that this flow holds on one of its accelerators.
  [[nodiscard]] std::size_t memory_limit(const device& accelerator) const;
  /// Never blocks, and any thread may call it at any time.
  [[nodiscard]] flow_progress progress() const;

  /// For Ferry's own use.
  [[nodiscard]] const std::shared_ptr<detail::flow_state>& state() const;

 private:
  detail::data_slice adopt(std::string_view label, const detail::erased_view& memory, std::size_t alignment,
                           bool writable, std::shared_ptr<const void> owner, const distribution& owners);
  detail::data_slice create(std::string_view label, const detail::erased_view& shape, std::size_t alignment,
                            layout order, const distribution& owners);
  detail::data_slice adopt_local(std::string_view label, const detail::erased_view& shape, std::size_t alignment,
                                 std::span<const detail::local_block_record> blocks);
  detail::data_slice adopt_local(std::string_view label, const detail::erased_view& shape, std::size_t alignment,
                                 const distribution& owners, const detail::erased_view& memory, layout order);
  void for_own_blocks(const detail::data_slice& slice, const std::vector<any_access>& accesses,
                      const std::function<void(const detail::data_slice&)>& submit);
  void drop_copies(const detail::data_slice& slice);
  detail::loan_record lend(detail::access_record access, queue* to);
  std::shared_ptr<detail::fetch_state> fetch(const detail::data_slice& slice, const detail::erased_view& into,
                                             std::shared_ptr<const void> owner);
  void prefetch(const detail::data_slice& slice, const device& to);
  void discard(const detail::data_slice& slice);
  std::string validity(const detail::data_slice& slice);

  std::shared_ptr<detail::flow_state> state_;
};

}  // namespace ferry
