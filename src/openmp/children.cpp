#include "openmp/children.hpp"

#include "flow/files/file_block.hpp"
#include "flow/front/stored_task.hpp"
#include "flow/front/submission.hpp"
#include "openmp/controls.hpp"

namespace ferry::openmp {
namespace {

class counting_body final : public detail::unbound_body {
 public:
  explicit counting_body(children::tally& counted) : counted_(counted) {}
  void run_with(queue& /*on*/, std::string_view /*label*/, const detail::binding* /*none*/) override {
    counted_.count_one();
  }

 private:
  children::tally& counted_;
};

const detail::parent_views& no_views() {
  static const auto* const none = new detail::parent_views{{}, nullptr};
  return *none;
}

}  // namespace

children::children() : flow_(std::make_shared<detail::flow_state>(*detail::running_task::current(), no_views())) {
  options_.is_special = environment::get().checks;  // a ledger has no bytes to guard
}

children::~children() {
  wait();
  flow_->close();
}

void children::submit(std::span<const dependence> after, int priority, const void* kind, body_maker make,
                      void* context) {
  constexpr std::string_view label = "task";
  detail::submission call{*flow_, label, label};
  if (!after.empty() && !ledger_) ledger_ = detail::make_ledger("memory", flow_, call.plans());
  if (accesses_.size() < after.size()) accesses_.resize(after.size(), {detail::data_slice{ledger_}, {}});
  pointers_.clear();
  for (const auto& [address, mode] : after) {
    detail::access_record& access = accesses_[pointers_.size()];
    const auto at = reinterpret_cast<index_t>(address) & (detail::largest_file - 1);
    access.slice.ranges[0] = {at, address != nullptr ? at + 1 : detail::largest_file};
    access.mode = mode;
    pointers_.push_back(&access);
  }
  options_.priority = priority;
  call.submit({label, pointers_, options_, true, false, backend::host, context, make, kind});
}

void children::wait() { flow_->wait_for_tasks(); }

void children::wait_for(std::span<const dependence> before) {
  if (!ledger_) return;
  // What follows runs on this thread, so it may not start beside any member of a commuting group.
  std::vector<dependence> plain{before.begin(), before.end()};
  for (dependence& each : plain)
    if (each.mode == detail::access_mode::commute) each.mode = detail::access_mode::update;
  tally reached{this, 1};
  const body_maker make = [](void* counted, bool, const detail::binding*, void* storage) -> detail::view_body* {
    return new (storage) counting_body{*static_cast<tally*>(counted)};
  };
  submit(plain, INT_MAX, &ledger_, make, &reached);
  wait_for(reached);
}

void children::wait_for(const tally& some) {
  flow_->operations().waits().wait_until([&] { return some.unfinished == 0; });
}

// The tally may be gone once it is 0, but the flow outlasts its tasks.
void children::tally::count_one() {
  detail::graph& operations = of->flow_->operations();
  if (--unfinished == 0) operations.waits().wake();
}

}  // namespace ferry::openmp
