// The calls of collective jobs whose blocks are all alike, and of reductions.
#include <algorithm>

#include "mpi/collectives/collective_job.hpp"

namespace ferry::mpi::detail {

void collective_job::post() {
  using enum collective;
  if (shape_.reduces) return post_reduction();
  if (shape_.sends_by_counts || shape_.receives_by_counts) return post_with_counts();
  const counted& out = count_of_block(out_, send_);
  const counted& in = count_of_block(in_, receive_);
  const auto move = [&](auto blocking, auto starting, auto... root) {
    call(blocking, starting, source(), out.count, out.type, destination(), in.count, in.type, root...);
  };
  const counted& only = shape_.is_root ? out : in;
  switch (call_.kind) {
    case barrier: return call(MPI_Barrier, MPI_Ibarrier);
    case bcast:
      return call(MPI_Bcast, MPI_Ibcast, (shape_.is_root ? send_ : receive_).data(), only.count, only.type, call_.root);
    case gather: return move(MPI_Gather, MPI_Igather, call_.root);
    case scatter: return move(MPI_Scatter, MPI_Iscatter, call_.root);
    case allgather: return move(MPI_Allgather, MPI_Iallgather);
    case alltoall: return move(MPI_Alltoall, MPI_Ialltoall);
    // Open MPI compares the two sizes even if one side has no neighbours.
    default: return post_to_neighbours(out_.size() != 0 ? out : in, in_.size() != 0 ? in : out);
  }
}

void collective_job::post_to_neighbours(const counted& out, const counted& in) {
  const std::byte* from = send_.data();
  if (order_.changes(neighbour_order::form::even) && out_.end() != 0) {
    const item_layout& item = send_.item();
    const block_list arranged = order_.arrange(out_, neighbour_order::form::even);
    std::vector<std::byte>& copy = input_copy_.emplace(static_cast<std::size_t>(item.span(out_.end())));
    for (std::size_t i = 0; i < arranged.size(); ++i)
      std::copy_n(from + arranged.displacements[i] * item.extent, item.span(arranged.counts[i]),
                  copy.data() + out_.displacements[i] * item.extent);
    from = copy.data();
  }
  call(MPI_Neighbor_alltoall, MPI_Ineighbor_alltoall, from, out.count, out.type, destination(), in.count, in.type);
}

/// MPI's operators take no datatype that stands for many items, so a large reduction is several.
void collective_job::post_reduction() {
  using enum collective;
  const wire& input = send_in_place_ ? receive_ : send_;
  MPI_Datatype type = function_ ? function_->type() : input.type();
  MPI_Op op = function_ ? function_->op() : call_.reduce.op;
  if (call_.kind == reduce_scatter) return post_reduce_scatter(type, op);
  const index_t items = (send_in_place_ ? in_ : out_).end();
  for (index_t first = 0; first == 0 || first < items; first += largest_count) {
    const auto count = static_cast<int>(std::min(items - first, largest_count));
    const index_t offset = first * input.item().extent;
    const void* from = send_in_place_ ? MPI_IN_PLACE : send_.data() + offset;
    void* to = shape_.blocks_in != 0 ? receive_.data() + offset : nullptr;
    if (call_.kind == reduce) call(MPI_Reduce, MPI_Ireduce, from, to, count, type, op, call_.root);
    if (call_.kind == allreduce) call(MPI_Allreduce, MPI_Iallreduce, from, to, count, type, op);
    if (call_.kind == scan) call(MPI_Scan, MPI_Iscan, from, to, count, type, op);
    if (call_.kind == exscan) call(MPI_Exscan, MPI_Iexscan, from, to, count, type, op);
  }
}

void collective_job::post_reduce_scatter(MPI_Datatype type, MPI_Op op) {
  const wire& input = send_in_place_ ? receive_ : send_;
  if (out_.total() <= largest_count) {
    std::vector<int>& counts = wide_out_.short_counts;
    for (const index_t each : out_.counts) counts.push_back(static_cast<int>(each));
    if (input.buffer().counts.is_given())
      return call(MPI_Reduce_scatter, MPI_Ireduce_scatter, source(), destination(), counts.data(), type, op);
    return call(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, source(), destination(), counts[0], type, op);
  }

  const index_t extent = input.item().extent;
  const std::byte* from = input.data();
  if (send_in_place_) from = input_copy_.emplace(from, from + input.item().span(out_.end())).data();
  for (int root = 0; root < shape_.comm.size; ++root) {
    const auto block = static_cast<std::size_t>(root);
    for (index_t first = 0; first < out_.counts[block]; first += largest_count) {
      call(MPI_Reduce, MPI_Ireduce, from + (out_.displacements[block] + first) * extent,
           root == shape_.comm.rank ? receive_.data() + first * extent : nullptr,
           static_cast<int>(std::min(out_.counts[block] - first, largest_count)), type, op, root);
    }
  }
}

}  // namespace ferry::mpi::detail
