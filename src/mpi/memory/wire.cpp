#include "mpi/memory/wire.hpp"

#include <algorithm>
#include <numeric>

#include "core/text.hpp"
#include "device/device_state.hpp"
#include "device/live_queues.hpp"
#include "device/view_transfer.hpp"
#include "mpi/base/runtime.hpp"
#include "mpi/memory/pieces.hpp"

namespace ferry::mpi::detail {

using ferry::detail::location;

block_list block_list::of(std::vector<index_t> counts) {
  std::vector<index_t> starts(counts.size());
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), index_t{0});
  return {std::move(counts), std::move(starts)};
}

index_t block_list::end() const {
  index_t last = 0;
  for (std::size_t i = 0; i < size(); ++i)
    if (counts[i] != 0) last = std::max(last, displacements[i] + counts[i]);
  return last;
}

index_t block_list::total() const { return std::reduce(counts.begin(), counts.end()); }

location location_of(const operand& buffer) {
  if (buffer.elements == 0 || (buffer.on_host && !ferry::detail::any_pins())) return {&host().state()};
  const index_t one = 1;
  const bool has_gaps = buffer.rank != 0;
  return ferry::detail::locate(
      {buffer.data, has_gaps ? buffer.extents : &buffer.elements, has_gaps ? buffer.strides : &one,
       std::max(buffer.rank, 1), static_cast<std::size_t>(buffer.element_size)},
      "give MPI");
}

route route_to(const location& memory, call_kind kind) {
  // Shared memory counts as its device's, since a network card may not follow it when it moves.
  if (memory.kind == memory_kind::pinned) return route::host;
  return mpi::route_of(device{memory.owner->shared_from_this()}, kind);
}

wire::wire(const operand& buffer, std::string_view operation, MPI_Comm comm)
    : buffer_(buffer), operation_(operation), comm_(comm), where_{&host().state()} {
  const index_t size = buffer_.element_size;
  item_ = buffer_.has_own_type ? item_layout::of(type()) : item_layout{size, 0, size, true};
  if (item_.extent <= 0 || item_.lower < 0)
    fail("{}: a datatype must have a positive extent, and touch nothing before its address", operation_);
  if (buffer_.rank != 0 && !(item_.is_dense && item_.extent % size == 0))
    fail("{}: a buffer with gaps takes only a datatype of whole elements without gaps of its own", operation_);
  measure();
}

void wire::measure() {
  const index_t bytes = buffer_.elements * buffer_.element_size;
  capacity_ = bytes < item_.upper ? 0 : (bytes - item_.upper) / item_.extent + 1;
  if (!buffer_.has_own_count || (buffer_.resizes && buffer_.used_as == role::receive)) return;
  if (buffer_.own_count < 0 || buffer_.own_count > capacity_)
    fail("{}: with_count({}) was given a buffer of {} items", operation_, buffer_.own_count, capacity_);
  capacity_ = buffer_.own_count;
}

index_t wire::items_in(index_t bytes) const {
  if (bytes == 0) return 0;
  const index_t size = size_of(type());
  if (size == 0 || bytes % size != 0)
    fail("{}: {} bytes were sent, which is no whole number of the buffer's items of {} bytes", operation_, bytes, size);
  return bytes / size;
}

void wire::follow_earlier_work(call_kind kind) {
  call_kind_ = kind;
  where_ = location_of(buffer_);
  if (where_.owner->lost() && !where_.on_host())
    fail<device_fault>("{}: the buffer was lost: {}", operation_, where_.owner->fault());
  if (buffer_.after != nullptr) {
    gate_ = buffer_.after->record();
  } else {
    ferry::detail::await_work_on({&where_, 1});
  }
}

void wire::make_room(index_t items, bool on_owners_thread) {
  if (!buffer_.resizes) {
    if (items <= capacity_) return;
    fail("{}: the buffer has room for {} items, but {} are received; enlarge it or add views::resize", operation_,
         capacity_, items);
  }
  if (item_.span(items) == buffer_.elements * buffer_.element_size) return;
  if ((buffer_.on_host || on_owners_thread) && gate_.done()) return resize(items);
  postponed_size_ = items;
}

void wire::resize(index_t items) {
  buffer_.calls->resize(buffer_, (item_.span(items) + buffer_.element_size - 1) / buffer_.element_size);
  measure();
  if (capacity_ < items)
    fail("{}: the buffer was resized for {} items, but has room for {}", operation_, items, capacity_);
  where_ = location_of(buffer_);
  ferry::detail::await_unknown_queues({&where_, 1});  // a container may fill its new elements on the device
}

void wire::open(index_t items) {
  const auto bytes = static_cast<std::size_t>(item_.span(items));
  if (bytes == 0) return;
  const route way = postponed_size_ ? route::staged : route_to(where_, call_kind_);
  if (way != route::staged && buffer_.rank == 0) return;
  const device owner{where_.owner->shared_from_this()};
  try {
    stand_in_.emplace(owner, bytes,
                      way == route::direct || owner == host() ? memory_kind::device : memory_kind::pinned);
  } catch (const out_of_memory&) {
    stand_in_.emplace(host(), bytes);
  }
}

ferry::detail::device_state& wire::copier() const {
  return where_.kind == memory_kind::pinned ? host().state() : *where_.owner;
}

void wire::copy(queue& on, const block_list& blocks, bool packs) const {
  const packing both{on, buffer_, data(), packs};
  range run;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    if (blocks.counts[i] == 0) continue;
    const index_t first = blocks.displacements[i] * item_.extent;
    if (first != run.end) both.copy(std::exchange(run, {first, first}));
    run.end = first + item_.span(blocks.counts[i]);
  }
  both.copy(run);
}

void wire::load(const block_list& blocks) {
  if (!stand_in_ || postponed_size_) return;
  if (buffer_.after == nullptr)
    return ferry::detail::on_spare_queue(copier(), [&](queue& on) { copy(on, blocks, true); });
  copy(*buffer_.after, blocks, true);
  gate_ = buffer_.after->record();
  is_loading_ = true;
}

void wire::wait_until_ready() const {
  if (!stand_in_ || is_loading_) gate_.wait();
}

std::byte* wire::data() const {
  // Some libraries take a null address for a mistake, or two equal ones for an overlap, even with nothing to move.
  if (stand_in_) return stand_in_->data<std::byte>();
  return buffer_.elements != 0 ? static_cast<std::byte*>(buffer_.data)
                               : reinterpret_cast<std::byte*>(const_cast<wire*>(this));  // NOLINT(*-const-cast)
}

bool wire::prepare_to_store() {
  gate_.wait();
  if (const std::optional<index_t> items = std::exchange(postponed_size_, {})) resize(*items);
  return stand_in_.has_value();
}

void wire::store(const block_list& blocks) {
  if (!prepare_to_store()) return;
  if (!item_.is_dense) return store_sparse(blocks, INT64_MAX);
  ferry::detail::on_spare_queue(copier(), [&](queue& on) { copy(on, blocks, false); });
}

void wire::store_message(index_t bytes) {
  if (!prepare_to_store() || bytes == 0) return;
  const index_t size = size_of(type());
  if (!item_.is_dense) return store_sparse(block_list::even(1, (bytes + size - 1) / size), bytes);
  if (buffer_.rank != 0) static_cast<void>(items_in(bytes));
  const range filled{0, bytes / size * item_.extent + bytes % size};
  ferry::detail::on_spare_queue(copier(), [&](queue& on) { packing{on, buffer_, data(), false}.copy(filled); });
}

/// The gaps of a datatype may be anybody's, so they must not be written. MPI shows where they are by unpacking marks.
void wire::store_sparse(const block_list& blocks, index_t message_bytes) const {
  std::vector<char> marks(stand_in_->size());
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const index_t bytes = blocks.counts[i] * size_of(type());
    if (bytes == 0) continue;
    if (bytes > INT_MAX) fail("{}: cannot stage {} bytes of a datatype with gaps", operation_, bytes);
    std::vector<char> message(static_cast<std::size_t>(bytes));
    std::fill_n(message.begin(), std::min(bytes, message_bytes), 1);
    int position = 0;
    check(MPI_Unpack(message.data(), static_cast<int>(bytes), &position,
                     marks.data() + blocks.displacements[i] * item_.extent, static_cast<int>(blocks.counts[i]), type(),
                     world_has_started() ? MPI_COMM_SELF : comm_),
          operation_);
  }
  ferry::detail::on_spare_queue(copier(), [&](queue& on) { packing{on, buffer_, data(), false}.copy_marked(marks); });
}

void wire::finish(const block_layout& received) const {
  if (buffer_.has_hook_to_finish) buffer_.calls->finish(buffer_, received);
}

}  // namespace ferry::mpi::detail
