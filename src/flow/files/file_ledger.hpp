#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <vector>

#include "flow/files/file_state.hpp"

namespace ferry::detail {

class flow_state;
class planner;

/// A ledger is data without memory, with one element for each byte that a file could have. Tasks that move those bytes
/// also access the ledger, and so are ordered, and pass on failure, exactly as they would in an array.
std::shared_ptr<data_owner> make_ledger(const std::string& name, const std::shared_ptr<flow_state>& flow,
                                        planner& plans);

/// The ledgers of one flow's files, for whoever has its turn. Open files own them.
class file_ledgers {
 public:
  /// Makes it if the file has none, whatever path or handle it has been reached by.
  std::shared_ptr<data_owner> of(const file_state& stored, const std::shared_ptr<flow_state>& flow, planner& plans);
  /// Ranks must agree on when a ledger ends, so theirs last as long as the flow.
  void keep(std::shared_ptr<data_owner> ledger) { kept_.push_back(std::move(ledger)); }

 private:
  std::vector<std::shared_ptr<data_owner>> kept_;
  std::map<file_identity, std::weak_ptr<data_owner>> known_;
  std::size_t next_sweep_ = 0;
};

}  // namespace ferry::detail
