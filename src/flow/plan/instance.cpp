#include "flow/plan/instance.hpp"

#include <algorithm>

#include "flow/plan/data_state.hpp"

namespace ferry::detail {
namespace {

/// An access that meets more fragments than this is wide.
constexpr std::size_t many_fragments = 64;

void forget_finished(fragment& part, const graph& operations) {
  part.readers.prune();
  if (operations.ended_well(part.writer)) part.writer = {};
}

}  // namespace

void fragment::read(draft& reader) {
  const operation_ref self = reader.publish();
  if (valid) reader.read_from(writer);
  readers.add(self, reader.owner());
}

void fragment::write(draft& later, access_mode mode, bool on_host) {
  const operation_ref self = later.publish();
  if (mode == access_mode::update && valid) {
    later.read_from(writer);
  } else if (!on_host || !valid || readers.empty()) {
    // On the host, readers of valid bytes finish after their writer. A reader on a lost peer promises nothing.
    later.follow(writer);
  }
  for (const operation_ref& reader : readers) later.follow(reader);
  readers.clear();
  writer = self;
  valid = true;
  second_hand = false;
}

bool instance::is_home() const { return this == data.home.get(); }

std::size_t instance::valid_bytes(const region& part) const {
  if (valid_bytes_ == where().bytes()) return part.bytes();
  std::size_t sum = 0;
  if (valid_bytes_ != 0)
    fragments_.visit(part, [&](const region& piece, const fragment& state) { sum += state.valid ? piece.bytes() : 0; });
  return sum;
}

void instance::list_users(std::vector<operation_ref>& users) const {
  fragments_.visit(where(), [&](const region& /*piece*/, const fragment& state) {
    if (graph::is_pending(state.writer)) users.push_back(state.writer);
    std::ranges::copy_if(state.readers, std::back_inserter(users), graph::is_pending);
  });
  for (const wide_reads::entry& each : wide_reads_.entries())
    std::ranges::copy_if(each.readers, std::back_inserter(users), graph::is_pending);
}

void instance::list_wide_readers(const region& part, user_list& readers) const {
  for (const wide_reads::entry& each : wide_reads_.entries()) {
    if (!each.where.overlaps(part)) continue;
    for (const operation_ref& reader : each.readers)
      if (graph::is_pending(reader)) readers.add(reader);
  }
}

open_groups& instance::groups() {
  if (!groups_) groups_ = std::make_unique<open_groups>(*this);
  return *groups_;
}

void instance::read(draft& reader, const region& part) {
  if (!wide_reads_.empty() && wide_reads_.read(reader, part)) return;
  reader.commit();
  const std::size_t met = fragments_.update(part, [&](fragment& state) {
    state.read(reader);
    if (state.readers.is_long()) much_read_ = part;
  });
  if (met > many_fragments) wide_read_ = part;
  limit_fragments(reader.owner(), met);
}

void instance::write(draft& writer, const region& part, access_mode mode, bool second_hand) {
  writer.commit();
  if (!wide_reads_.empty()) wide_reads_.write(writer, part);
  if (valid_bytes_ != where().bytes()) valid_bytes_ += part.bytes() - valid_bytes(part);
  const std::size_t met = fragments_.update(part, [&](fragment& state) {
    state.write(writer, mode, space == nullptr);
    state.second_hand = second_hand;
  });
  limit_fragments(writer.owner(), met);
}

void instance::await_users(draft& later, const region& part) {
  wide_reads_.write(later, part);
  fragments_.visit(part, [&](const region& /*piece*/, const fragment& state) {
    later.follow(state.writer);
    for (const operation_ref& reader : state.readers) later.follow(reader);
  });
}

void instance::add_markers(graph& operations) {
  if (const std::optional<region> part = std::exchange(much_read_, {})) {
    fragments_.update_if(
        *part, [](const fragment& state) { return state.readers.is_long(); },
        [&](fragment& state) { state.readers.shorten(operations); });
  }
  if (const std::optional<region> part = std::exchange(wide_read_, {})) {
    draft inputs{operations, operation_kind::marker, nullptr, {}};
    fragments_.visit(*part, [&](const region& /*piece*/, const fragment& state) {
      if (state.valid) inputs.read_from(state.writer);
    });
    wide_reads_.add(*part, inputs.launch());
  }
  for (const wide_reads::entry& retired : wide_reads_.retire(operations)) {
    // Later writers already follow those readers.
    fragments_.update_if(
        retired.where, [&](const fragment& state) { return state.writer.sequence < retired.inputs.sequence; },
        [&](fragment& state) { state.readers.add(*retired.readers.begin()); });
  }
}

void instance::invalidate(const region& part) {
  const std::size_t lost = valid_bytes(part);
  if (lost == 0) return;
  valid_bytes_ -= lost;
  fragments_.update_if(
      part, [](const fragment& state) { return state.valid; }, [](fragment& state) { state.valid = false; });
}

void instance::revalidate(const region& part) {
  valid_bytes_ += part.bytes() - valid_bytes(part);
  fragments_.update_if(
      part, [](const fragment& state) { return !state.valid; }, [](fragment& state) { state.valid = true; });
}

void instance::forget_writers() {
  wide_reads_.clear();
  fragments_.update_each([](fragment& state) { state.writer = {}; });
}

void instance::tidy(const graph& operations, std::vector<operation_ref>& poisoned_writers) {
  fragments_.update_each([&](fragment& state) {
    if (operations.trace() == nullptr) forget_finished(state, operations);
    if (state.writer.node != nullptr && !graph::is_pending(state.writer)) poisoned_writers.push_back(state.writer);
  });
  for (const wide_reads::entry& each : wide_reads_.entries())
    if (!graph::is_pending(each.inputs)) poisoned_writers.push_back(each.inputs);
  if (groups_ && !groups_->list_open_writers(poisoned_writers)) groups_.reset();
  limit_fragments(operations, 0);
}

void instance::limit_fragments(const graph& operations, std::size_t visited) {
  if (visited > many_fragments) wide_visits_ += visited;
  if (fragments_.fragments() <= most_fragments_ && wide_visits_ <= 4 * fragments_.fragments()) return;
  wide_visits_ = 0;
  fragments_.compact([&](fragment& state) { forget_finished(state, operations); });
  most_fragments_ = std::max(plenty_of_fragments, 2 * fragments_.fragments());
}

}  // namespace ferry::detail
