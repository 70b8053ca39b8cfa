#include "flow/loops/loop.hpp"

#include "core/fail.hpp"
#include "flow/data_owner.hpp"

namespace ferry::detail {
namespace {

/// Later pieces would see what earlier ones have folded.
void check_reductions_are_apart(const checked_loop& loop) {
  for (const loop_access& reduced : loop.accesses) {
    for (const loop_access& other : loop.accesses) {
      if (reduced.reduces() && &other != &reduced && share_elements(reduced.record().slice, other.record().slice)) {
        fail("loop \"{}\" reduces into elements of \"{}\" that another of its accesses names; use separate slices",
             loop.request.heading.label, name_of(reduced.record().slice));
      }
    }
  }
}

const loop_access* anchor_of(const checked_loop& loop) {
  const loop_access* anchor = nullptr;
  for (const loop_access& each : loop.accesses) {
    const bool is_better = anchor == nullptr || (anchor->argument.reach != nullptr && each.argument.reach == nullptr);
    if (each.is_narrowed() && is_better) anchor = &each;
  }
  return anchor;
}

index_box frame_of(const checked_loop& loop) {
  const loop_access* anchor = loop.anchor;
  index_box frame = loop.request.space;
  if (anchor == nullptr || is_empty(frame)) return frame;

  const data_shape& shape = anchor->record().slice.owner->shape;
  for (int d = 0; d < loop.request.rank; ++d) {
    const range all = shape.is_flat ? range{0, shape.whole().bytes() / anchor->argument.element_size}
                                    : shape.bounds[static_cast<std::size_t>(d)];
    frame[d] = {std::min(frame[d].begin, all.begin), std::max(frame[d].end, all.end)};
  }
  frame.order = anchor->slice.order;
  count_indices(loop.request.heading.label, frame.ranges);
  return frame;
}

}  // namespace

checked_loop::checked_loop(const loop_request& given) : request(given) {
  const std::string& label = request.heading.label;
  count_indices(label, request.space.ranges);
  if (const double percent = request.splitting.host_percent; !(percent >= 0 && percent <= 100))
    fail("the host's share of loop \"{}\" is {}, but must be a percentage from 0 to 100", label, percent);
  if (request.splitting.grain < 1)
    fail("the grain of loop \"{}\" is {}, but must be at least 1", label, request.splitting.grain);

  accesses.reserve(request.arguments.size());
  for (const loop_argument& each : request.arguments) reduces |= accesses.emplace_back(request, each).reduces();
  check_reductions_are_apart(*this);
  anchor = anchor_of(*this);
  frame = frame_of(*this);
}

std::vector<index_box> checked_loop::peel(const index_box& cells, const std::optional<index_box>& apart) const {
  if (is_empty(cells)) return {cells};
  index_box inner = clipped(cells, apart.value_or(cells));
  for (const loop_access& each : accesses) inner = each.unwrapped_part(inner);
  if (is_empty(inner)) return apart ? peel(cells) : std::vector{cells};

  std::vector<index_box> pieces{inner};
  index_box rest = cells;
  for (int level = 0; level < request.rank; ++level) {
    const int d = slowest_but(level, request.rank, frame.order);
    for (const range side : {range{rest[d].begin, inner[d].begin}, range{inner[d].end, rest[d].end}})
      if (side.size() > 0) pieces.push_back(with_range(rest, d, side));
    rest[d] = inner[d];
  }
  return pieces;
}

}  // namespace ferry::detail
