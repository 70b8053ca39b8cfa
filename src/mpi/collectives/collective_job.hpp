#pragma once

#include <list>
#include <optional>
#include <string_view>
#include <vector>

#include <ferry/mpi/collective_call.hpp>

#include "mpi/base/comm_facts.hpp"
#include "mpi/base/runtime.hpp"
#include "mpi/collectives/compact_blocks.hpp"
#include "mpi/collectives/neighbour_order.hpp"
#include "mpi/collectives/user_function.hpp"
#include "mpi/memory/wire.hpp"
#include "mpi/progress/job.hpp"

namespace ferry::mpi::detail {

/// What kind of operation it is, and this rank's part in it.
struct collective_shape {
  /// Throws if the communicator or the root does not suit it.
  explicit collective_shape(const collective_call& call);

  std::string_view name;
  comm_facts comm;
  bool is_root = false;
  int blocks_out = 0;  ///< 0 if it sends nothing
  int blocks_in = 0;
  bool sends_by_counts = false;
  bool receives_by_counts = false;
  bool reduces = false;
  bool is_neighbourly = false;
};

/// Any collective operation on any buffers. It may first exchange sizes, and then makes the call itself.
class collective_job final : public job {
 public:
  /// One that `blocks` makes the blocking calls, since those do not match the others.
  collective_job(const collective_call& call, const operand& what, const operand& into, bool blocks);

  void run();
  bool try_to_post(bool on_owners_thread, std::span<job* const> earlier) override;
  [[nodiscard]] std::string title() const override { return std::string{shape_.name}; }

 private:
  enum class stage : std::uint8_t { sizes_to_exchange, exchanging, sized };

  /// The counts of one side as MPI 4's calls, or the ones with a datatype for each block, take them.
  struct wide_side {
    void add(counted block, index_t offset);

    std::vector<MPI_Count> counts;
    std::vector<MPI_Aint> displacements;
    std::vector<int> short_counts, zeros;
    std::vector<MPI_Datatype> types;
    std::vector<owned_type> lumps;
  };

  void check_markers() const;
  void open_receiver(bool on_owners_thread);
  [[nodiscard]] bool can_put_in_place() const override { return receive_.can_store(); }
  void put_in_place(const status& how) override;

  // In sizes.cpp.
  [[nodiscard]] bool exchanges_sizes() const;
  [[nodiscard]] block_list given_blocks(const wire& side, int blocks) const;
  [[nodiscard]] block_list equal_parts(const wire& side, int blocks) const;
  void size_outgoing();
  void size_incoming();
  void start_exchange();
  void take_exchanged_sizes();
  void check_own_block() const;
  void check_apart() const;

  // In posting.cpp and variable_posting.cpp.
  void post();
  void post_to_neighbours(const counted& out, const counted& in);
  void post_reduction();
  void post_reduce_scatter(MPI_Datatype type, MPI_Op op);
  void post_with_counts();
  void post_with_int_counts();
  void post_with_wide_counts();
  void post_with_types();
  void post_to_neighbours_with_types();
  bool move_own_block();
  [[nodiscard]] bool is_too_large_for_int() const { return !fits_int(out_) || !fits_int(in_); }
  [[nodiscard]] const void* source() const { return send_in_place_ ? MPI_IN_PLACE : send_.data(); }
  [[nodiscard]] void* destination() const { return receive_in_place_ ? MPI_IN_PLACE : receive_.data(); }
  /// For the first block, which in most operations is like all.
  const counted& count_of_block(const block_list& blocks, const wire& side) {
    return lumps_.emplace_back(blocks.size() != 0 ? blocks.counts[0] : 0, side.type());
  }

  template <class Blocking, class Starting, class... Arguments>
  void call(Blocking blocking, Starting starting, Arguments... arguments) {
    check(blocks_ ? blocking(arguments..., call_.comm)
                  : starting(arguments..., call_.comm, stage_ == stage::exchanging ? &exchange_ : next_request()),
          shape_.name);
  }

  const collective_call call_;
  const collective_shape shape_;
  const bool blocks_;
  wire send_, receive_;
  const bool send_in_place_, receive_in_place_;
  block_list out_, in_;
  std::vector<index_t> given_displacements_;  ///< for counts that are derived
  neighbour_order order_;
  stage stage_ = stage::sized;

  // The exchange of sizes, in bytes.
  std::vector<index_t> sizes_out_, sizes_in_;
  MPI_Request exchange_ = MPI_REQUEST_NULL;
  bool all_go_by_types_ = false;  ///< every rank knows that some counts may be too large

  // What the call points to.
  std::optional<user_function> function_;
  std::list<counted> lumps_;
  std::optional<std::vector<std::byte>> input_copy_;  ///< of a buffer that is in place, or whose blocks are rearranged
  std::optional<compact_blocks> compact_out_, compact_in_;
  wide_side wide_out_, wide_in_;
};

}  // namespace ferry::mpi::detail
