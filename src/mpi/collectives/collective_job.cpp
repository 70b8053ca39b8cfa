#include "mpi/collectives/collective_job.hpp"

#include <algorithm>
#include <array>

#include "mpi/progress/waiting_room.hpp"

namespace ferry::mpi::detail {
namespace {

using content = operand::content;

constexpr std::array collective_names{"barrier",
                                      "bcast",
                                      "gather",
                                      "gatherv",
                                      "scatter",
                                      "scatterv",
                                      "allgather",
                                      "allgatherv",
                                      "alltoall",
                                      "alltoallv",
                                      "neighbor_alltoall",
                                      "neighbor_alltoallv",
                                      "reduce",
                                      "allreduce",
                                      "reduce_scatter",
                                      "scan",
                                      "exscan"};

template <class... Kinds>
bool is_one_of(collective kind, Kinds... kinds) {
  return ((kind == kinds) || ...);
}

/// A rank that only sends has been given its one buffer as the one that receives.
bool is_reversed(const collective_call& call, const collective_shape& shape, const operand& what) {
  return call.kind == collective::bcast
             ? shape.is_root
             : call.kind == collective::reduce && !shape.is_root && what.holds == content::in_place;
}

bool is_predefined(MPI_Op op) {
  const std::array<MPI_Op, 12> all{MPI_SUM,  MPI_PROD, MPI_MIN, MPI_MAX,  MPI_LAND,   MPI_LOR,
                                   MPI_LXOR, MPI_BAND, MPI_BOR, MPI_BXOR, MPI_MINLOC, MPI_MAXLOC};
  return std::ranges::count(all, op) != 0;
}

call_kind call_kind_of(const collective_call& call, bool reduces, bool blocks) {
  if (!reduces) return call_kind::transfer;
  const bool is_usual = blocks && is_predefined(call.reduce.op) && call.kind != collective::reduce_scatter;
  return is_usual ? call_kind::reduction : call_kind::other_reduction;
}

}  // namespace

collective_shape::collective_shape(const collective_call& call)
    : name(collective_names[static_cast<std::size_t>(call.kind)]),
      comm(facts_about(call.comm)),
      is_root(comm.rank == call.root) {
  using enum collective;
  const collective kind = call.kind;
  is_neighbourly = is_one_of(kind, neighbour_alltoall, neighbour_alltoallv);
  if (comm.is_inter && kind != barrier) fail("{} does not take an inter-communicator", name);
  if (call.root < 0 || call.root >= comm.size)
    fail("{} cannot have the root {} among {} ranks", name, call.root, comm.size);
  if (is_neighbourly && comm.topology == MPI_UNDEFINED)
    fail("{} needs a communicator from cartesian() or graph()", name);

  blocks_out = is_one_of(kind, scatter, scatterv, alltoall, alltoallv, reduce_scatter) ? comm.size : 1;
  blocks_in = is_one_of(kind, gather, gatherv, allgather, allgatherv, alltoall, alltoallv) ? comm.size : 1;
  if (is_neighbourly) blocks_out = comm.destinations;
  if (is_neighbourly) blocks_in = comm.sources;
  if (kind == barrier || (!is_root && is_one_of(kind, bcast, scatter, scatterv))) blocks_out = 0;
  if (kind == barrier || (is_root ? kind == bcast : is_one_of(kind, gather, gatherv, reduce))) blocks_in = 0;
  sends_by_counts = is_one_of(kind, scatterv, alltoallv, neighbour_alltoallv);
  receives_by_counts = is_one_of(kind, gatherv, allgatherv, alltoallv, neighbour_alltoallv);
  reduces = kind >= reduce;
}

collective_job::collective_job(const collective_call& call, const operand& what, const operand& into, bool blocks)
    : job(kind::collective, {call.root, 0, call.comm}),
      call_(call),
      shape_(call),
      blocks_(blocks),
      send_(is_reversed(call, shape_, what) ? into : what, shape_.name, call.comm),
      receive_(is_reversed(call, shape_, what) ? what : into, shape_.name, call.comm),
      send_in_place_(send_.buffer().holds == content::in_place && shape_.blocks_out != 0),
      receive_in_place_(receive_.buffer().holds == content::in_place && shape_.blocks_in != 0) {
  check_markers();
  size_outgoing();
  if (exchanges_sizes()) stage_ = stage::sizes_to_exchange;
  size_incoming();
  check_apart();
  if (shape_.reduces && call.reduce.combine != nullptr)
    function_.emplace(call.reduce, (send_in_place_ ? receive_ : send_).buffer());
  if (shape_.reduces && !function_ && call.reduce.op == MPI_OP_NULL)
    fail("{} was given no operator, or no buffer", shape_.name);
  if (shape_.is_neighbourly) order_ = {call.comm, shape_.comm, blocks};
  const bool rearranges = !shape_.sends_by_counts && order_.changes(neighbour_order::form::even);
  if (rearranges && send_.item().upper > send_.item().extent)
    fail("{} cannot send items that interleave to a neighbour that it has twice; use its v form", shape_.name);

  // Blocks that are rearranged, or made to fit, are copied on the host.
  const bool may_compact =
      (shape_.sends_by_counts || shape_.receives_by_counts) &&
      (is_too_large_for_int() || (all_go_by_types_ && send_in_place_) || !given_displacements_.empty());
  const call_kind kind_of_call =
      rearranges || may_compact ? call_kind::other_reduction : call_kind_of(call, shape_.reduces, blocks);
  if (shape_.blocks_out != 0) send_.follow_earlier_work(kind_of_call);
  if (shape_.blocks_in != 0) receive_.follow_earlier_work(kind_of_call);
  if (!send_in_place_) {
    send_.open(out_.end());
    send_.load(out_);
  }
  if (stage_ == stage::sized) open_receiver(true);
}

void collective_job::check_markers() const {
  using enum collective;
  const bool may_send_in_place =
      shape_.blocks_in != 0 && !shape_.is_neighbourly && !is_one_of(call_.kind, bcast, scatter, scatterv);
  if (send_in_place_ && (!may_send_in_place || receive_.buffer().holds != content::elements))
    fail("{} cannot send in place on rank {}", shape_.name, shape_.comm.rank);
  if (receive_in_place_ && !(shape_.is_root && is_one_of(call_.kind, scatter, scatterv)))
    fail("{} cannot receive in place on rank {}; in_place stands for the send buffer", shape_.name, shape_.comm.rank);
  if (send_in_place_ && receive_.buffer().is_empty_copy) fail("{} cannot work in place on views::flatten", shape_.name);
  if (shape_.is_neighbourly && (send_.buffer().is_keyed_by_rank || receive_.buffer().is_keyed_by_rank))
    fail("{} cannot flatten a map from ranks; give it a row for each neighbour", shape_.name);
  if ((shape_.blocks_out != 0 && !shape_.sends_by_counts && send_.buffer().displacements.is_given()) ||
      (shape_.blocks_in != 0 && !shape_.receives_by_counts && receive_.buffer().displacements.is_given()))
    fail("{} takes no displacements for that buffer", shape_.name);
  const bool has_both = send_.buffer().holds == content::elements && receive_.buffer().holds == content::elements;
  if (shape_.reduces && has_both && shape_.blocks_in != 0 && send_.type() != receive_.type())
    fail("{} needs one datatype for both buffers", shape_.name);
  if (const wire& input = send_in_place_ ? receive_ : send_;
      call_.reduce.combine != nullptr && !(input.item().is_dense && input.item().extent == input.buffer().element_size))
    fail("{} with a function needs a datatype of one whole element; use an MPI_Op", shape_.name);
}

void collective_job::open_receiver(bool on_owners_thread) {
  if (shape_.blocks_in == 0 || receive_in_place_) return;
  const block_list& input = call_.kind == collective::reduce_scatter ? out_ : in_;
  const index_t items = send_in_place_ ? input.end() : in_.end();
  if (!send_in_place_) receive_.make_room(items, on_owners_thread);
  if (send_in_place_ && items > receive_.capacity())
    fail("{} in place needs {} items, but the buffer has {}", shape_.name, items, receive_.capacity());
  receive_.open(items);
  // Nothing comes from beyond the edge of a grid.
  if (send_in_place_ || (shape_.is_neighbourly && !exchanges_sizes())) receive_.load(input);
}

void collective_job::run() {
  waiting_room::clear_for_collective(call_.comm);
  if (stage_ == stage::sizes_to_exchange) {
    start_exchange();
    take_exchanged_sizes();
    open_receiver(true);
  }
  send_.wait_until_ready();
  receive_.wait_until_ready();
  post();
  put_in_place({});
}

bool collective_job::try_to_post(bool on_owners_thread, std::span<job* const> earlier) {
  const auto is_ahead = [&](const job* each) {
    return each->sort == kind::collective && each->peer.comm == call_.comm;
  };
  if (std::ranges::any_of(earlier, is_ahead)) return false;
  if (stage_ == stage::sizes_to_exchange) start_exchange();
  if (int has_ended = 0; stage_ == stage::exchanging) {
    check(MPI_Test(&exchange_, &has_ended, MPI_STATUS_IGNORE), shape_.name);
    if (has_ended == 0) return false;
    take_exchanged_sizes();
    open_receiver(on_owners_thread);
  }
  if (!send_.is_ready() || !receive_.is_ready()) return false;
  post();
  return true;
}

void collective_job::put_in_place(const status& /*how*/) {
  if (function_) function_->rethrow();
  if (compact_in_) compact_in_->copy_back();
  if (shape_.blocks_in == 0 || receive_in_place_) return;
  const bool has_no_result = call_.kind == collective::exscan && shape_.comm.rank == 0;
  receive_.store(has_no_result ? block_list{} : in_);
  receive_.finish({in_.counts, in_.displacements});
}

}  // namespace ferry::mpi::detail
