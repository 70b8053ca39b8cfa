#include "flow/adoption.hpp"

#include <algorithm>
#include <cstdint>

#include "core/fail.hpp"

namespace ferry::detail {
namespace {

index_t outer_stride(const adopted_bytes& of) { return of.strides[of.rank - 1]; }

/// Removes the slowest axis, and returns its extent.
index_t peel(adopted_bytes& of) { return of.extents[--of.rank]; }

/// The addresses that the bytes span, and their offsets within rows of `stride` bytes. The second tells the columns of
/// a matrix apart, whose spans all overlap.
region outline(adopted_bytes of, index_t stride) {
  region result = region::interval(of.first, of.end());
  result.end[1] = stride;
  if (of.rank == 1 || outer_stride(of) != stride) return result;
  peel(of);
  const index_t offset = of.first % stride;
  if (const index_t end = offset + of.end() - of.first; end <= stride) {
    result.begin[1] = offset;
    result.end[1] = end;
  }
  return result;
}

adopted_bytes bytes_of(const instance& memory) {
  adopted_bytes result{reinterpret_cast<std::intptr_t>(memory.base), 1, {memory.where().extent(0)}};
  for (std::size_t axis = 1; axis < region::axes; ++axis) {
    if (memory.where().extent(axis) == 1) continue;
    result.extents[result.rank] = memory.where().extent(axis);
    result.strides[result.rank++] = memory.strides().bytes_by_axis[axis];
  }
  return result;
}

}  // namespace

index_t adopted_bytes::end() const {
  index_t last = first;
  for (std::size_t axis = 0; axis < rank; ++axis) last += (extents[axis] - 1) * strides[axis];
  return last + 1;
}

bool overlap(adopted_bytes a, adopted_bytes b) {
  if (a.end() <= b.first || b.end() <= a.first) return false;
  if (a.rank == 1 && b.rank == 1) return true;
  if (a.rank == 1 || (b.rank > 1 && outer_stride(a) < outer_stride(b))) std::swap(a, b);

  // Compare the rows of `a` that reach into `b`. If both have rows alike, only the distance between two rows matters.
  const index_t stride = outer_stride(a);
  const index_t rows_of_b = b.rank > 1 && outer_stride(b) == stride ? peel(b) : 1;
  const index_t rows_of_a = peel(a);
  const index_t nearest = std::max(1 - rows_of_b, divide_down(b.first - a.end(), stride) + 1);
  const index_t farthest = std::min(rows_of_a - 1, divide_down(b.end() - 1 - a.first, stride));
  const index_t origin = a.first;
  for (index_t rows_apart = nearest; rows_apart <= farthest; ++rows_apart) {
    a.first = origin + rows_apart * stride;
    if (overlap(a, b)) return true;
  }
  return false;
}

bool contains(adopted_bytes outer, adopted_bytes inner) {
  if (inner.first < outer.first || inner.end() > outer.end()) return false;
  if (outer.rank == 1) return true;

  const index_t stride = outer_stride(outer);
  if (const index_t row = outer.first + (inner.first - outer.first) / stride * stride; inner.end() <= row + stride) {
    peel(outer);
    outer.first = row;
    return contains(outer, inner);
  }
  if (inner.rank == 1) return false;

  // Rows of `inner` that are whole rows of `outer` apart lie alike within those.
  const index_t step = outer_stride(inner);
  const index_t rows = peel(inner);
  for (index_t left = step % stride == 0 ? 1 : rows; left > 0; --left, inner.first += step)
    if (!contains(outer, inner)) return false;
  return true;
}

adoption::registry& adoption::registry::of_process() {
  static auto* const only = new registry;
  return *only;
}

adoption::adoption(registry& in, const std::string& name, const instance& memory) : claims_(in) {
  if (memory.where().empty()) return;
  const adopted_bytes bytes = bytes_of(memory);
  const std::scoped_lock lock{claims_.mutex};
  for (const auto& [stride, others] : claims_.by_stride) {
    others.visit(outline(bytes, stride), [&](const auto& other) {
      if (overlap(bytes, other.value.bytes))
        fail("cannot adopt \"{}\": some of its memory is already adopted as \"{}\"; use slices of one adoption", name,
             other.value.name);
    });
  }
  const index_t stride = outer_stride(bytes);
  claim_ = &claims_.by_stride[stride].insert(outline(bytes, stride), claim{name, bytes});
}

adoption::~adoption() {
  if (claim_ == nullptr) return;
  const std::scoped_lock lock{claims_.mutex};
  const auto alike = claims_.by_stride.find(outer_stride(claim_->value.bytes));
  alike->second.erase(*claim_);
  if (alike->second.empty()) claims_.by_stride.erase(alike);
}

}  // namespace ferry::detail
