#pragma once

#include <cstdint>
#include <unordered_map>

#include <ferry/flow/rank_set.hpp>

#include "flow/plan/planner.hpp"
#include "flow/ranks/handover.hpp"
#include "flow/ranks/rank_link.hpp"
#include "flow/ranks/router.hpp"

namespace ferry::detail {

/// The cause of a failure, as other ranks tell it.
std::string with_rank(int rank, const std::string& cause);

/// Plans sends and receives as operations, and is their executor. It has no thread: whoever makes one ready hands it to
/// the transport, so a message waits for no worker.
class postman final : public executor {
 public:
  postman(graph& operations, planner& plans, rank_link& link, int own_rank)
      : graph_(operations), plans_(plans), link_(link), own_rank_(own_rank), handovers_(link.wire().desk(), own_rank) {}

  /// For whoever has the flow's turn.
  void plan(const rank_action& message);
  [[nodiscard]] const rank_traffic& traffic() const { return traffic_; }

  void prepare() override {}
  void accept(operation& ready) noexcept override;
  [[nodiscard]] bool carries_messages() const override { return true; }

 private:
  struct message_counts {
    std::uint64_t sent = 0, received = 0;
  };

  void finish(operation& ended, std::exception_ptr thrown);
  void note_failure(operation& ended, const std::exception_ptr& thrown);

  graph& graph_;
  planner& plans_;
  rank_link& link_;
  const int own_rank_;
  handover_runner handovers_;
  footprint touched_;
  std::unordered_map<int, message_counts> counts_;  ///< by peer
  rank_traffic traffic_;
};

}  // namespace ferry::detail
