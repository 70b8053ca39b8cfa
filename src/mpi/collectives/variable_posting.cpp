// The calls of collective jobs that have a count for each rank.
#include <cstring>

#include "mpi/collectives/collective_job.hpp"

namespace ferry::mpi::detail {

void collective_job::post_with_counts() {
  using enum neighbour_order::form;
  if (shape_.is_neighbourly) out_ = order_.arrange(out_, all_go_by_types_ ? by_types : by_counts);
  if (all_go_by_types_) return shape_.is_neighbourly ? post_to_neighbours_with_types() : post_with_types();
#if MPI_VERSION >= 4
  if (is_too_large_for_int()) return post_with_wide_counts();
#endif
  post_with_int_counts();
}

/// A rank's own block concerns no other, so it need not constrain the counts that MPI gets.
bool collective_job::move_own_block() {
  if (shape_.is_neighbourly || call_.kind == collective::allgatherv || shape_.blocks_out == 0 || shape_.blocks_in == 0)
    return false;
  if (send_in_place_ || receive_in_place_) return true;
  const auto own = static_cast<std::size_t>(shape_.comm.rank);
  const std::size_t from = shape_.sends_by_counts ? own : 0;
  const std::size_t to = shape_.receives_by_counts ? own : 0;
  if (send_.type() != receive_.type() || !send_.item().is_dense || out_.counts[from] != in_.counts[to]) return false;
  if (const index_t extent = send_.item().extent; in_.counts[to] != 0) {
    std::memcpy(receive_.data() + in_.displacements[to] * extent, send_.data() + out_.displacements[from] * extent,
                static_cast<std::size_t>(in_.counts[to] * extent));
  }
  return true;
}

void collective_job::post_with_int_counts() {
  using enum collective;
  const block_list none;
  std::optional<std::size_t> moved;
  if (is_too_large_for_int() && move_own_block()) moved = shape_.comm.rank;
  const compact_blocks& out = compact_out_.emplace(send_, shape_.sends_by_counts ? out_ : none, moved, shape_.name);
  const compact_blocks& in = compact_in_.emplace(receive_, shape_.receives_by_counts ? in_ : none, moved, shape_.name);
  // For the side of a gatherv, allgatherv or scatterv that has one block.
  const counted& one = call_.kind == scatterv ? count_of_block(moved ? none : in_, receive_)
                                              : count_of_block(moved ? none : out_, send_);

  const auto gather_with = [&](auto blocking, auto starting, auto... root) {
    call(blocking, starting, source(), one.count, one.type, in.data, in.counts.data(), in.displacements.data(), in.type,
         root...);
  };
  const auto exchange_with = [&](auto blocking, auto starting) {
    call(blocking, starting, send_in_place_ ? MPI_IN_PLACE : out.data, out.counts.data(), out.displacements.data(),
         out.type, in.data, in.counts.data(), in.displacements.data(), in.type);
  };
  switch (call_.kind) {
    case gatherv: return gather_with(MPI_Gatherv, MPI_Igatherv, call_.root);
    case allgatherv: return gather_with(MPI_Allgatherv, MPI_Iallgatherv);
    case alltoallv: return exchange_with(MPI_Alltoallv, MPI_Ialltoallv);
    case neighbour_alltoallv: return exchange_with(MPI_Neighbor_alltoallv, MPI_Ineighbor_alltoallv);
    default:
      return call(MPI_Scatterv, MPI_Iscatterv, out.data, out.counts.data(), out.displacements.data(), out.type,
                  destination(), one.count, one.type, call_.root);
  }
}

#if MPI_VERSION >= 4

void collective_job::post_with_wide_counts() {
  using enum collective;
  for (const auto& [side, blocks] : {std::pair{&wide_out_, &out_}, std::pair{&wide_in_, &in_}}) {
    side->counts.assign(blocks->counts.begin(), blocks->counts.end());
    side->displacements.assign(blocks->displacements.begin(), blocks->displacements.end());
    side->counts.push_back(0);  // for a side without blocks
    side->displacements.push_back(0);
  }
  const wide_side& out = wide_out_;
  const wide_side& in = wide_in_;
  const auto gather_with = [&](auto blocking, auto starting, auto... root) {
    call(blocking, starting, source(), out.counts[0], send_.type(), destination(), in.counts.data(),
         in.displacements.data(), receive_.type(), root...);
  };
  const auto exchange_with = [&](auto blocking, auto starting) {
    call(blocking, starting, source(), out.counts.data(), out.displacements.data(), send_.type(), destination(),
         in.counts.data(), in.displacements.data(), receive_.type());
  };
  switch (call_.kind) {
    case gatherv: return gather_with(MPI_Gatherv_c, MPI_Igatherv_c, call_.root);
    case allgatherv: return gather_with(MPI_Allgatherv_c, MPI_Iallgatherv_c);
    case alltoallv: return exchange_with(MPI_Alltoallv_c, MPI_Ialltoallv_c);
    case neighbour_alltoallv: return exchange_with(MPI_Neighbor_alltoallv_c, MPI_Ineighbor_alltoallv_c);
    default:
      return call(MPI_Scatterv_c, MPI_Iscatterv_c, source(), out.counts.data(), out.displacements.data(), send_.type(),
                  destination(), in.counts[0], receive_.type(), call_.root);
  }
}

#endif

void collective_job::wide_side::add(counted block, index_t offset) {
  short_counts.push_back(block.count);
  types.push_back(block.type);
  displacements.push_back(offset);
  zeros.push_back(0);
  lumps.push_back(std::move(block.lump));
}

void collective_job::post_to_neighbours_with_types() {
  const auto fill = [](wide_side& to, const wire& side, const block_list& blocks) {
    for (std::size_t i = 0; i < blocks.size(); ++i)
      to.add({blocks.counts[i], side.type()}, blocks.displacements[i] * side.item().extent);
    to.add({}, 0);  // some libraries refuse null arrays
  };
  wide_side& out = wide_out_;
  wide_side& in = wide_in_;
  fill(out, send_, out_);
  fill(in, receive_, in_);
  call(MPI_Neighbor_alltoallw, MPI_Ineighbor_alltoallw, source(), out.short_counts.data(), out.displacements.data(),
       out.types.data(), destination(), in.short_counts.data(), in.displacements.data(), in.types.data());
}

/// Every operation with counts is a case of alltoallw, in which a datatype can say anything about each block.
void collective_job::post_with_types() {
  const auto placed = [](const wire& side, const block_list& blocks, std::size_t block, bool is_used) {
    counted whole;
    if (!is_used || blocks.size() == 0 || blocks.counts[block] == 0) return whole;
    whole.lump = lump_of(blocks.counts[block], side.type(), blocks.displacements[block] * side.item().extent);
    whole.count = 1;
    whole.type = whole.lump.handle;
    return whole;
  };

  // Only an allgatherv sends in place here. MPI would take two sides in one buffer for an overlap.
  const auto own = static_cast<std::size_t>(shape_.comm.rank);
  const wire& input = send_in_place_ ? receive_ : send_;
  const block_list outgoing = send_in_place_ ? block_list::even(1, in_.counts[own]) : out_;
  const std::byte* from = send_.data();
  if (send_in_place_ && outgoing.end() != 0) {
    const std::byte* first = input.data() + in_.displacements[own] * input.item().extent;
    from = input_copy_.emplace(first, first + input.item().span(outgoing.end())).data();
  }

  wide_side& out = wide_out_;
  wide_side& in = wide_in_;
  for (std::size_t rank = 0; std::cmp_less(rank, shape_.comm.size); ++rank) {
    const bool is_root = std::cmp_equal(rank, call_.root);
    const bool moves = rank != own || !(send_in_place_ || receive_in_place_);
    out.add(placed(input, outgoing, shape_.sends_by_counts ? rank : 0,
                   moves && (call_.kind != collective::gatherv || is_root)),
            0);
    in.add(placed(receive_, in_, shape_.receives_by_counts ? rank : 0,
                  moves && (call_.kind != collective::scatterv || is_root)),
           0);
  }
  call(MPI_Alltoallw, MPI_Ialltoallw, from, out.short_counts.data(), out.zeros.data(), out.types.data(),
       receive_.data(), in.short_counts.data(), in.zeros.data(), in.types.data());
}

}  // namespace ferry::mpi::detail
