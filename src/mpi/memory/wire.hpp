#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include <ferry/mpi/route.hpp>

#include "device/location.hpp"
#include "mpi/base/datatypes.hpp"

namespace ferry::mpi::detail {

/// Parts of a buffer, counted in items of its datatype.
struct block_list {
  /// Blocks that lie end to end.
  static block_list of(std::vector<index_t> counts);
  static block_list even(int blocks, index_t count) { return of(std::vector(static_cast<std::size_t>(blocks), count)); }

  [[nodiscard]] std::size_t size() const { return counts.size(); }
  /// One past the last item of any.
  [[nodiscard]] index_t end() const;
  [[nodiscard]] index_t total() const;

  std::vector<index_t> counts, displacements;
};

ferry::detail::location location_of(const operand& buffer);
route route_to(const ferry::detail::location& memory, call_kind kind);

/// The memory that MPI is given for one buffer: its own, or a stand-in that is packed, or on the host, or both. The
/// steps come in the order of the members.
class wire {
 public:
  /// `operation` is for errors, and must outlive this.
  wire(const operand& buffer, std::string_view operation, MPI_Comm comm);

  [[nodiscard]] const operand& buffer() const { return buffer_; }
  [[nodiscard]] MPI_Datatype type() const { return buffer_.type; }
  [[nodiscard]] const item_layout& item() const { return item_; }
  [[nodiscard]] index_t capacity() const { return capacity_; }
  /// The items in so many bytes of a message. Throws unless they are whole.
  [[nodiscard]] index_t items_in(index_t bytes) const;

  /// On the thread that calls the operation: waits for the work on the buffer, or notes the queue that has it.
  void follow_earlier_work(call_kind kind);
  /// Resizes the buffer to that many items if it may, and else checks that it has them. Only the thread that owns the
  /// request resizes a container that may be on a device; on any other, that is left to store().
  void make_room(index_t items, bool on_owners_thread);
  /// Picks the memory for the first `items`.
  void open(index_t items);
  /// Starts to copy those of the buffer into that memory.
  void load(const block_list& blocks);

  /// Whether MPI may have it yet.
  [[nodiscard]] bool is_ready() const { return (stand_in_ && !is_loading_) || gate_.done(); }
  void wait_until_ready() const;
  [[nodiscard]] std::byte* data() const;

  /// Whether the work of a named queue has ended, so that storing does not wait for it.
  [[nodiscard]] bool can_store() const { return gate_.done(); }
  /// Both put what was received into the buffer, and block.
  void store(const block_list& blocks);
  void store_message(index_t bytes);
  void finish(const block_layout& received) const;

 private:
  void measure();
  void resize(index_t items);
  void copy(queue& on, const block_list& blocks, bool packs) const;
  void store_sparse(const block_list& blocks, index_t message_bytes) const;
  /// False if there is nothing to store.
  bool prepare_to_store();
  [[nodiscard]] ferry::detail::device_state& copier() const;

  operand buffer_;
  std::string_view operation_;
  MPI_Comm comm_;
  item_layout item_{};
  index_t capacity_ = 0;
  call_kind call_kind_ = call_kind::transfer;
  ferry::detail::location where_{};
  event gate_;  ///< the end of the work that a named queue had, and of the load
  bool is_loading_ = false;
  std::optional<index_t> postponed_size_;
  std::optional<ferry::buffer> stand_in_;
};

}  // namespace ferry::mpi::detail
