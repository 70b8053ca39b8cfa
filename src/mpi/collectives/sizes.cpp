// How a collective job finds the blocks that it sends and receives.
#include <algorithm>

#include "device/device_state.hpp"
#include "mpi/collectives/collective_job.hpp"
#include "mpi/memory/plain.hpp"

namespace ferry::mpi::detail {
namespace {

std::vector<index_t> numbers_of(const index_list& list, int blocks, std::string_view operation, const char* what) {
  if (list.size != blocks)
    fail("{} needs {} {}, one for each rank or neighbour, but was given {}", operation, blocks, what, list.size);
  if (!list.on_host && blocks != 0) {
    const ferry::detail::location where = ferry::detail::locate(list.data);
    if (!where.on_host()) fail("{} needs its {} on the host, but they are on {}", operation, what, where.owner->name());
  }
  std::vector<index_t> all;
  for (index_t i = 0; i < blocks; ++i) {
    // The limit leaves room to add them up, and to count their bytes.
    if (list[i] < 0 || list[i] > index_t{1} << 44U)
      fail("{} cannot have {} among its {}, at position {}", operation, list[i], what, i);
    all.push_back(list[i]);
  }
  return all;
}

}  // namespace

bool collective_job::exchanges_sizes() const {
  using enum collective;
  const operand& into = (call_.kind == bcast && shape_.is_root ? send_ : receive_).buffer();
  if (shape_.receives_by_counts) return !into.counts.is_given() && (into.derives_counts || into.resizes);
  return (call_.kind == bcast || call_.kind == scatter || call_.kind == scatterv) && into.resizes;
}

block_list collective_job::given_blocks(const wire& side, int blocks) const {
  const operand& buffer = side.buffer();
  if (buffer.holds == operand::content::nothing && !buffer.counts.is_given()) return block_list::even(blocks, 0);
  block_list given = block_list::of(numbers_of(buffer.counts, blocks, shape_.name, "counts"));
  if (buffer.displacements.is_given())
    given.displacements = numbers_of(buffer.displacements, blocks, shape_.name, "displacements");
  return given;
}

block_list collective_job::equal_parts(const wire& side, int blocks) const {
  if (side.capacity() % blocks != 0)
    fail("{} cannot divide a buffer of {} items into {} equal parts", shape_.name, side.capacity(), blocks);
  return block_list::even(blocks, side.capacity() / blocks);
}

void collective_job::size_outgoing() {
  const bool scatters_result = call_.kind == collective::reduce_scatter;
  if (shape_.blocks_out == 0 || (send_in_place_ && !scatters_result)) return;
  const wire& input = send_in_place_ ? receive_ : send_;
  const bool by_counts = shape_.sends_by_counts || (scatters_result && input.buffer().counts.is_given());
  out_ = by_counts ? given_blocks(input, shape_.blocks_out) : equal_parts(input, shape_.blocks_out);
  if (out_.end() > input.capacity())
    fail("{}: the counts reach item {}, but the send buffer has {}", shape_.name, out_.end(), input.capacity());
  const index_list& rows = input.buffer().counts;
  for (index_t i = 0; !by_counts && shape_.blocks_out > 1 && i < rows.size; ++i)
    if (rows[i] != out_.counts[0] || rows.size != shape_.blocks_out)
      fail("{} sends equal parts, but the buffer's counts differ; use its v form", shape_.name);
}

void collective_job::size_incoming() {
  using enum collective;
  if (shape_.blocks_in == 0 || receive_in_place_) return;
  if (stage_ != stage::sized) {
    if (send_in_place_) fail("{} in place cannot derive its counts; add views::with_counts", shape_.name);
    if (const index_list& given = receive_.buffer().displacements; shape_.receives_by_counts && given.is_given())
      given_displacements_ = numbers_of(given, shape_.blocks_in, shape_.name, "displacements");
  } else if (shape_.receives_by_counts) {
    in_ = given_blocks(receive_, shape_.blocks_in);
    check_own_block();
    all_go_by_types_ = MPI_VERSION < 4 && call_.kind == allgatherv && in_.total() > largest_count;
  } else if (out_.size() == 0) {
    if (shape_.is_neighbourly && receive_.buffer().resizes)
      fail("{} cannot tell the size on a rank that sends nothing; use its v form", shape_.name);
    in_ = equal_parts(receive_, shape_.blocks_in);
  } else {
    const bool has_own_block = call_.kind == scatterv || call_.kind == reduce_scatter;
    const index_t sent = out_.counts[has_own_block ? static_cast<std::size_t>(shape_.comm.rank) : 0];
    const bool is_alike = send_in_place_ || send_.type() == receive_.type();
    in_ = block_list::even(shape_.blocks_in, is_alike ? sent : receive_.items_in(sent * size_of(send_.type())));
  }
}

void collective_job::check_own_block() const {
  if (send_in_place_ || shape_.is_neighbourly) return;
  const auto own = static_cast<std::size_t>(shape_.comm.rank);
  const index_t sent = out_.counts[shape_.sends_by_counts ? own : 0];
  if (send_.type() == receive_.type() && sent != in_.counts[own])
    fail("{}: rank {} sends itself {} items, but expects {}", shape_.name, own, sent, in_.counts[own]);
}

void collective_job::check_apart() const {
  if (shape_.blocks_out != 0 && shape_.blocks_in != 0 && must_collide(send_.buffer(), receive_.buffer()))
    fail("{} was given buffers that overlap; pass mpi::in_place as the first", shape_.name);
}

// Where a rank does not learn all sizes, it learns a pair from each sender: its own block, and that sender's largest.

void collective_job::start_exchange() {
  using enum collective;
  stage_ = stage::exchanging;
  const bool in_pairs = call_.kind == scatterv || call_.kind == alltoallv;
  const index_t size = out_.size() != 0 ? size_of(send_.type()) : 0;
  const index_t largest = out_.size() != 0 ? std::ranges::max(out_.counts) * size : 0;
  const block_list outgoing = order_.arrange(out_, neighbour_order::form::even);
  for (const index_t each : outgoing.counts) {
    sizes_out_.push_back(each * size);
    if (in_pairs) sizes_out_.push_back(largest);
  }
  sizes_out_.push_back(0);  // so that neither is without an address
  sizes_in_.assign(2 * static_cast<std::size_t>(std::max(shape_.comm.size, shape_.blocks_in)), 0);
  const index_t* out = sizes_out_.data();
  index_t* in = sizes_in_.data();
  MPI_Datatype number = MPI_INT64_T;
  switch (call_.kind) {
    case bcast:
    case scatter: *in = *out; return call(MPI_Bcast, MPI_Ibcast, in, 1, number, call_.root);
    case scatterv: return call(MPI_Scatter, MPI_Iscatter, out, 2, number, in, 2, number, call_.root);
    case alltoallv: return call(MPI_Alltoall, MPI_Ialltoall, out, 2, number, in, 2, number);
    case neighbour_alltoallv: return call(MPI_Neighbor_alltoall, MPI_Ineighbor_alltoall, out, 1, number, in, 1, number);
    default: return call(MPI_Allgather, MPI_Iallgather, out, 1, number, in, 1, number);
  }
}

void collective_job::take_exchanged_sizes() {
  using enum collective;
  stage_ = stage::sized;
  const bool in_pairs = call_.kind == scatterv || call_.kind == alltoallv;
  const bool by_counts = shape_.sends_by_counts || shape_.receives_by_counts;
  // Neighbours cannot all learn of a large block, and their call by types costs no more.
  all_go_by_types_ =
      by_counts && (shape_.is_neighbourly || std::ranges::max(sizes_in_) > largest_count / shape_.comm.size);
  if (receive_in_place_) return;
  std::vector<index_t> counts;
  for (std::size_t i = 0; i < static_cast<std::size_t>(shape_.blocks_in); ++i)
    counts.push_back(receive_.items_in(sizes_in_[in_pairs ? 2 * i : i]));
  in_ = block_list::of(std::move(counts));
  if (!given_displacements_.empty()) in_.displacements = given_displacements_;
}

}  // namespace ferry::mpi::detail
