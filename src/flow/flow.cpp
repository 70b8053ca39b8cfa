#include <ferry/flow/flow.hpp>

#include <cstdio>
#include <exception>

#include "core/fail.hpp"
#include "flow/flow_state.hpp"
#include "flow/front/fetch.hpp"
#include "flow/front/submission.hpp"
#include "flow/ranks/local_adoption.hpp"
#include "flow/structure/group_state.hpp"

namespace ferry {

flow::flow() : flow(flow_options{}) {}
flow::flow(const flow_options& options) : state_(std::make_shared<detail::flow_state>(options)) {}
flow::flow(const rank_set& ranks, const flow_options& options)
    : state_(std::make_shared<detail::flow_state>(options, ranks)) {}
flow::flow(detail::flow_state& state) : state_(state.shared_from_this()) {}
flow::flow(flow&& other) noexcept = default;

flow& flow::operator=(flow&& other) noexcept {
  flow old{std::move(other)};
  state_.swap(old.state_);
  return *this;
}

flow::~flow() {
  if (!state_) return;
  const std::optional<std::string> unseen = state_->close();
  if (!unseen) return;
  std::fprintf(stderr, "ferry: a flow ended with a failure that no wait reported: %s\n", unseen->c_str());
  if (std::uncaught_exceptions() == 0) std::terminate();
}

const std::shared_ptr<detail::flow_state>& flow::state() const {
  if (!state_) detail::fail("a flow was used after it was moved from");
  return state_;
}

detail::data_slice flow::adopt(std::string_view label, const detail::erased_view& memory, std::size_t alignment,
                               bool writable, std::shared_ptr<const void> owner, const distribution& owners) {
  return state()->adopt(label, memory, alignment, writable, std::move(owner), owners);
}

detail::data_slice flow::create(std::string_view label, const detail::erased_view& shape, std::size_t alignment,
                                layout order, const distribution& owners) {
  return state()->create(label, shape, alignment, order, owners);
}

detail::data_slice flow::adopt_local(std::string_view label, const detail::erased_view& shape, std::size_t alignment,
                                     std::span<const detail::local_block_record> blocks) {
  return state()->adopt_local({label, shape, alignment, blocks});
}

detail::data_slice flow::adopt_local(std::string_view label, const detail::erased_view& shape, std::size_t alignment,
                                     const distribution& owners, const detail::erased_view& memory, layout order) {
  return state()->adopt_local({label, shape, alignment, owners, memory, order, rank(), ranks()});
}

void flow::for_own_blocks(const detail::data_slice& slice, const std::vector<any_access>& accesses,
                          const std::function<void(const detail::data_slice&)>& submit) {
  state()->for_own_blocks(slice, accesses, submit);
}

void flow::drop_copies(const detail::data_slice& slice) {
  detail::submission{*state(), "drop_copies"}.drop_copies(slice);
}

ferry::token flow::token(std::string_view label) { return ferry::token{state()->create_token(label)}; }

task_group flow::group(std::string_view label) {
  return task_group{std::make_shared<detail::group_state>(state(), std::string{label})};
}

recording flow::record(const std::function<void()>& submit) {
  return recording{detail::recording_state::record(state(), submit)};
}

void flow::replay(const recording& tasks) { tasks.state().replay(*state()); }

std::shared_ptr<detail::fetch_state> flow::fetch(const detail::data_slice& slice, const detail::erased_view& into,
                                                 std::shared_ptr<const void> owner) {
  return detail::fetch_state::start(state(), slice, into, std::move(owner));
}

void flow::prefetch(const detail::data_slice& slice, const device& to) {
  detail::submission{*state(), "prefetch"}.prefetch(slice, to);
}

void flow::discard(const detail::data_slice& slice) { detail::submission{*state(), "discard"}.discard(slice); }

std::string flow::validity(const detail::data_slice& slice) { return state()->validity(slice); }

detail::loan_record flow::lend(detail::access_record access, queue* to) { return state()->lend(std::move(access), to); }
void flow::wait() { state()->wait(); }
void flow::wait_for_tasks() { state()->wait_for_tasks(); }

int flow::rank() const { return state()->rank(); }
int flow::ranks() const { return state()->rank_count(); }
rank_traffic flow::traffic() const { return state()->traffic(); }
const std::vector<device>& flow::devices() const { return state()->setup().devices; }
int flow::workers() const { return state()->setup().workers; }
std::size_t flow::memory_limit(const device& accelerator) const { return state()->setup().memory_limit(accelerator); }
flow_progress flow::progress() const { return state()->progress(); }

}  // namespace ferry
