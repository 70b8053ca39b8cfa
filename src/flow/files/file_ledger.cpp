#include "flow/files/file_ledger.hpp"

#include "flow/data_owner.hpp"
#include "flow/files/file_block.hpp"
#include "flow/plan/planner.hpp"

namespace ferry::detail {

std::shared_ptr<data_owner> make_ledger(const std::string& name, const std::shared_ptr<flow_state>& flow,
                                        planner& plans) {
  static std::byte never_touched{};
  const data_shape shape = data_shape::of_new(name, {nullptr, &largest_file, nullptr, 1, 1}, 1, layout::row_major);
  auto ledger = std::make_shared<data_owner>(flow, name, shape);
  ledger->state = &plans.create(ledger->name, shape);
  instance& bytes = ledger->state->host;
  bytes.base = &never_touched;
  bytes.revalidate(bytes.where());
  return ledger;
}

std::shared_ptr<data_owner> file_ledgers::of(const file_state& stored, const std::shared_ptr<flow_state>& flow,
                                             planner& plans) {
  if (known_.size() >= next_sweep_) {
    std::erase_if(known_, [](const auto& each) { return each.second.expired(); });
    next_sweep_ = 2 * known_.size() + 16;
  }
  std::weak_ptr<data_owner>& entry = known_[stored.identity()];
  if (std::shared_ptr<data_owner> existing = entry.lock()) return existing;
  std::shared_ptr<data_owner> ledger = make_ledger(stored.path, flow, plans);
  entry = ledger;
  return ledger;
}

}  // namespace ferry::detail
