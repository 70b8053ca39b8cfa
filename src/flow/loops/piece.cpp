#include "flow/loops/piece.hpp"

#include <typeinfo>

#include <ferry/device/copy.hpp>

#include "flow/plan/footprint.hpp"

namespace ferry::detail {
namespace {

/// It holds no handle to data, so it keeps no array alive.
class piece_body final : public unbound_body {
 public:
  piece_body(std::shared_ptr<const loop_body> work, const index_box& cells) : work_(std::move(work)), cells_(cells) {}

  /// Each appends the accesses that it needs.
  void add_view(const loop_access& of, bool is_first, std::vector<access_record>& accesses);
  void add_workspace(std::size_t bytes, std::vector<access_record>& accesses);

  void run_with(queue& on, std::string_view label, const binding* bindings) override;

 private:
  /// Where the memory of a view comes from: one access, or scratch that the accesses after it are gathered into.
  struct origin {
    std::size_t access;
    bool is_gathered;
    std::vector<index_box> sources = {};
    std::vector<wrapped_box> copies = {};
  };

  static void gather(queue& on, const piece_view& into, const origin& from, const binding* bindings);

  std::shared_ptr<const loop_body> work_;
  index_box cells_;
  std::vector<piece_view> views_;
  std::vector<origin> origins_;
  std::optional<std::size_t> workspace_;
};

access_record narrowed_access(const loop_access& of, const index_box& cells) {
  access_record access = of.record();
  std::copy_n(cells.ranges, of.argument.rank, access.slice.ranges);
  return access;
}

std::shared_ptr<const access_details> only_those_parts(const std::vector<index_box>& parts, const index_box& bounds) {
  index_t covered = 0;
  for (const index_box& each : parts) covered += each.size();
  if (covered == bounds.size()) return nullptr;
  auto details = std::make_shared<partial_access>();
  for (const index_box& each : parts) details->parts.push_back(std::to_array(each.ranges));
  return details;
}

void piece_body::add_view(const loop_access& of, bool is_first, std::vector<access_record>& accesses) {
  const index_box bounds = of.bounds_for(cells_);
  piece_view& view = views_.emplace_back(piece_view{.bounds = bounds,
                                                    .allowed = of.allowed_for(cells_),
                                                    .rank = of.argument.rank,
                                                    .element_size = of.argument.element_size,
                                                    .writable = of.record().mode != access_mode::read});
  origin& from = origins_.emplace_back(origin{accesses.size(), !lies_within(bounds, of.slice)});
  if (!from.is_gathered) {
    access_record& access = accesses.emplace_back(narrowed_access(of, bounds));
    if (of.argument.reach != nullptr) access.details = only_those_parts(of.parts_for(cells_), bounds);
    if (of.reduces() && !is_first) access.mode = access_mode::reduce;
    return;
  }

  index_t count = 1;
  for (int level = view.rank; level-- > 0;) {
    const int d = slowest_but(level, view.rank, bounds.order);
    view.strides[d] = std::exchange(count, count * bounds.extent(d));
  }
  accesses.push_back(scratch_access(count, view.element_size, of.argument.alignment));
  from.copies = of.wrap(cells_);
  for (const wrapped_box& each : from.copies) {
    if (std::ranges::find(from.sources, each.source) != from.sources.end()) continue;
    from.sources.push_back(each.source);
    accesses.push_back(narrowed_access(of, each.source));
  }
}

void piece_body::add_workspace(std::size_t bytes, std::vector<access_record>& accesses) {
  workspace_ = accesses.size();
  accesses.push_back(scratch_access(static_cast<index_t>(bytes), 1, memory_alignment));
}

void piece_body::gather(queue& on, const piece_view& into, const origin& from, const binding* bindings) {
  for (const wrapped_box& each : from.copies) {
    const auto position = std::ranges::find(from.sources, each.source) - from.sources.begin();
    const binding& source = (bindings + from.access + 1)[position];
    index_t offset = 0;
    for (int d = 0; d < into.rank; ++d) offset += (each.seen_at[d].begin - into.bounds[d].begin) * into.strides[d];
    void* to = static_cast<std::byte*>(into.data) + offset * static_cast<index_t>(into.element_size);
    copy(on, {to, source.extents, into.strides, into.rank, into.element_size},
         {source.data, source.extents, source.strides, into.rank, into.element_size});
  }
}

void piece_body::run_with(queue& on, std::string_view label, const binding* bindings) {
  if (is_empty(cells_)) return;
  std::vector<piece_view> placed = views_;
  for (std::size_t i = 0; i < placed.size(); ++i) {
    const binding& memory = bindings[origins_[i].access];
    placed[i].data = memory.data;
    if (origins_[i].is_gathered) {
      gather(on, placed[i], origins_[i], bindings);
    } else {
      std::copy_n(memory.strides, placed[i].rank, placed[i].strides);
    }
  }
  work_->run(on, label, {cells_, placed, workspace_ ? bindings[*workspace_].data : nullptr});
}

}  // namespace

stored_task make_piece(const checked_loop& loop, const index_box& cells, bool is_first) {
  const loop_request& request = loop.request;
  stored_task task{.label = request.heading.label, .options = request.heading.options};
  const auto body = std::make_shared<piece_body>(request.body, cells);
  for (const loop_access& each : loop.accesses) body->add_view(each, is_first, task.accesses);
  if (request.workspace_bytes > 0) body->add_workspace(request.workspace_bytes, task.accesses);

  const loop_body& work = *request.body;
  task.options.is_piece = true;
  task.queue_body = body;
  task.compiled_for = request.compiled_for;
  task.kind = &typeid(work);
  return task;
}

}  // namespace ferry::detail
