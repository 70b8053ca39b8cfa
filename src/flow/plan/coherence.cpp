#include "flow/plan/coherence.hpp"

#include <algorithm>
#include <span>

#include "device/copy_engine.hpp"
#include "flow/graph/copy_body.hpp"
#include "flow/plan/device_space.hpp"

namespace ferry::detail {
namespace {

/// A copy between devices takes about as long to start as this many bytes take to reach the host.
constexpr std::size_t bytes_per_copy_start = std::size_t{64} << 10U;
constexpr std::size_t many_sources = 64;

/// In order of preference.
enum class distance : std::uint8_t { same_device, host, peer, other_backend, lost };

struct source {
  distance away;
  instance* holder;
  region overlap;
};

/// What the bytes of one copy have in common, so that it neither waits for more than it must nor spreads poison.
struct origin {
  operation_ref writer;
  bool second_hand;

  friend bool operator==(const origin&, const origin&) = default;
};

distance distance_between(const instance& to, const instance& from) {
  if (from.space == nullptr) return distance::host;
  if (from.space->device().lost()) return distance::lost;
  if (from.space == to.space) return distance::same_device;
  const bool direct = to.space == nullptr || to.space->device().state().is_kin_of(from.space->device().state());
  return direct ? distance::peer : distance::other_backend;
}

bool goes_through_host(const instance& to, const instance& from, const region& part) {
  if (to.space == nullptr || from.space == nullptr || to.space == from.space) return false;
  const device& copier = to.space->device();
  return !copier.state().is_kin_of(from.space->device().state()) ||
         !takes_few_calls(copier.state(), transfer_of(to, from, part), to.memory, from.memory);
}

void plan_copy(graph& operations, instance& to, instance& from, const region& part, bool second_hand) {
  operation_kind kind = operation_kind::device_copy;
  // An upload starts only when its source is known to be healthy, which keeps poison out of adopted memory.
  if (from.space == nullptr || to.is_home()) kind = operation_kind::upload;
  if (to.space == nullptr) kind = operation_kind::download;
  draft copy{operations, kind, &(to.space != nullptr ? to.space : from.space)->runner(), to.data.name};
  copy.node().body = new copy_body{transfer_of(to, from, part), to.memory, from.memory};
  from.read(copy, part);
  to.write(copy, part, access_mode::write, to.space != nullptr && (second_hand || to.space != from.space));
  copy.launch();
}

/// The parts of `within` that `from` has and `to` lacks.
std::vector<tagged_region<origin>> parts_to_copy(const graph& operations, const instance& to, const instance& from,
                                                 const region& within) {
  std::vector<tagged_region<origin>> parts;
  if (from.valid_bytes() == 0) return parts;
  to.fragments().visit(within, [&](const region& wanted, const fragment& here) {
    if (here.valid) return;
    from.fragments().visit(wanted, [&](const region& part, const fragment& there) {
      if (!there.valid) return;
      parts.push_back({part, operations.ended_well(there.writer) ? origin{} : origin{there.writer, there.second_hand}});
    });
  });
  coalesce(parts);
  return parts;
}

void copy_part(graph& operations, instance& to, instance& from, const tagged_region<origin>& part) {
  const bool through_host = goes_through_host(to, from, part.where);
  if (to.space == nullptr || through_host) to.data.allocated_host();
  if (through_host) plan_copy(operations, to.data.host, from, part.where, false);
  plan_copy(operations, to, through_host ? to.data.host : from, part.where, part.tag.second_hand);
}

/// When rows that many instances hold are read by columns, each column would take a sliver from each of them. Once the
/// slivers of an instance have cost as much as moving all of it, all of it goes to the host, which then serves them.
void gather_on_host(graph& operations, std::span<const source> sources) {
  for (const source& each : sources) {
    instance& holder = *each.holder;
    if (holder.space == nullptr || holder.is_fixed()) continue;
    if (each.overlap == holder.where() || holder.valid_bytes(each.overlap) == 0) continue;
    if (++holder.slivers_given < 2 + holder.where().bytes() / bytes_per_copy_start) continue;
    hand_over(operations, holder.data.host, holder);
    holder.invalidate(holder.where());
    holder.slivers_given = 0;
  }
}

std::vector<source> sources_for(const instance& to, const region& part) {
  std::vector<source> sources;
  if (to.space != nullptr) sources.push_back({distance::host, &to.data.host, part});
  to.data.visit_replicas(part, [&](instance& each, const region& overlap) {
    if (&each != &to && each.valid_bytes() != 0) sources.push_back({distance_between(to, each), &each, overlap});
  });
  std::ranges::stable_sort(sources, {}, &source::away);
  return sources;
}

void copy_missing(graph& operations, instance& to, const region& part, std::span<const source> sources) {
  std::size_t missing = part.bytes() - to.valid_bytes(part);
  // Another device's second-hand bytes come last: if that device fails, their first holder still has them.
  for (const bool last_resort : {false, true}) {
    for (auto from = sources.begin(); from != sources.end() && missing != 0; ++from) {
      for (const auto& each : parts_to_copy(operations, to, *from->holder, from->overlap)) {
        const bool doubtful = from->away == distance::lost || (from->away > distance::host && each.tag.second_hand);
        if (doubtful && !last_resort) continue;
        copy_part(operations, to, *from->holder, each);
        missing -= each.where.bytes();
      }
    }
  }
}

}  // namespace

transfer transfer_of(const instance& to, const instance& from, const region& part) {
  transfer what{to.address_of(part), from.address_of(part), part.extent(0)};
  for (std::size_t axis = 1; axis < region::axes; ++axis)
    what.add_axis({part.extent(axis), to.strides().bytes_by_axis[axis], from.strides().bytes_by_axis[axis]});
  what.simplify();
  return what;
}

void fetch(graph& operations, instance& to, const region& part) {
  if (to.valid_bytes(part) != part.bytes()) copy_missing(operations, to, part, sources_for(to, part));
}

void gather_slivers(graph& operations, const instance& to, const region& part) {
  if (to.data.replicas.size() <= many_sources || to.valid_bytes(part) == part.bytes()) return;
  if (const std::vector<source> sources = sources_for(to, part); sources.size() > many_sources)
    gather_on_host(operations, sources);
}

void hand_over(graph& operations, instance& to, instance& from) {
  for (const auto& each : parts_to_copy(operations, to, from, from.where())) {
    if (from.space->device().lost() || (each.tag.second_hand && to.space != from.space)) {
      fetch(operations, to, each.where);
    } else {
      copy_part(operations, to, from, each);
    }
  }
}

bool is_dirty(const instance& replica) {
  bool dirty = false;
  replica.fragments().visit(replica.where(), [&](const region& part, const fragment& state) {
    dirty = dirty || (state.valid && replica.data.refuge().valid_bytes(part) != part.bytes());
  });
  return dirty;
}

void heal(const graph& operations, data_state& data) {
  if (data.replicas.empty()) return;
  const auto visit_instances = [&](const region& part, auto visitor) {
    visitor(data.host, part);
    data.visit_replicas(part, visitor);
  };
  std::vector<tagged_region<instance*>> spoiled;
  visit_instances(data.host.where(), [&](instance& patient, const region& all) {
    patient.fragments().visit(all, [&](const region& part, const fragment& state) {
      if (!state.valid || graph::is_pending(state.writer) || operations.ended_well(state.writer)) return;
      visit_instances(part, [&](const instance& donor, const region& overlap) {
        donor.fragments().visit(overlap, [&](const region& good, const fragment& there) {
          if (there.valid && operations.ended_well(there.writer)) spoiled.push_back({good, &patient});
        });
      });
    });
  });
  for (const auto& [part, patient] : spoiled) patient->invalidate(part);
}

}  // namespace ferry::detail
