#include "device/transfer.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace ferry::detail {
namespace {

using side = index_t transfer::axis::*;

void make_dense(transfer& what, side strides) {
  index_t step = 1;
  for (int a = 0; a < what.rank; ++a) what.axes[a].*strides = std::exchange(step, step * what.axes[a].extent);
}

/// The first and last address that one side touches.
std::pair<std::intptr_t, std::intptr_t> span_of(const transfer& what, const void* start, side strides) {
  std::pair span{reinterpret_cast<std::intptr_t>(start), reinterpret_cast<std::intptr_t>(start)};
  for (int a = 0; a < what.rank; ++a) {
    const index_t reach = (what.axes[a].extent - 1) * (what.axes[a].*strides);
    (reach < 0 ? span.first : span.second) += reach;
  }
  return span;
}

/// With a constant `run`, the compiler turns each memcpy into one move.
template <class Size>
void copy_rows(const transfer& plane, Size run) {
  const transfer::axis rows = plane.axes[1];
  for (index_t i = 0; i < rows.extent; ++i)
    std::memcpy(plane.to + i * rows.to_stride, plane.from + i * rows.from_stride, run);
}

}  // namespace

std::size_t transfer::bytes() const {
  index_t product = 1;
  for (int a = 0; a < rank; ++a) product *= axes[a].extent;
  return static_cast<std::size_t>(product);
}

void transfer::simplify(side strides) {
  const auto faster = [&](const axis& a, const axis& b) { return std::abs(a.*strides) < std::abs(b.*strides); };
  for (axis* next = axes + 1; next < axes + rank; ++next)
    std::rotate(std::upper_bound(axes + 1, next, *next, faster), next, next + 1);

  int kept = 1;
  for (int a = 1; a < rank; ++a) {
    axis& inner = axes[kept - 1];
    const axis outer = axes[a];
    if (outer.extent == 1) continue;
    if (outer.to_stride == inner.extent * inner.to_stride && outer.from_stride == inner.extent * inner.from_stride) {
      inner.extent *= outer.extent;
    } else {
      axes[kept++] = outer;
    }
  }
  rank = kept;
}

bool transfer::changes_nothing() const {
  return to == from &&
         std::all_of(axes, axes + rank, [](const axis& each) { return each.to_stride == each.from_stride; });
}

bool transfer::may_overlap() const {
  const auto written = span_of(*this, to, &axis::to_stride);
  const auto read = span_of(*this, from, &axis::from_stride);
  return written.first <= read.second && read.first <= written.second;
}

transfer transfer::packing_into(void* packed) const {
  transfer half = *this;
  half.to = static_cast<std::byte*>(packed);
  make_dense(half, &axis::to_stride);
  half.simplify(&axis::to_stride);
  return half;
}

transfer transfer::unpacking_from(const void* packed) const {
  transfer half = *this;
  half.from = static_cast<const std::byte*>(packed);
  make_dense(half, &axis::from_stride);
  half.simplify(&axis::from_stride);
  return half;
}

transfer transfer::with_sides_swapped() const {
  transfer back = *this;
  back.to = const_cast<std::byte*>(from);  // NOLINT(*-const-cast): the caller owns it
  back.from = to;
  for (axis& each : back.axes) std::swap(each.to_stride, each.from_stride);
  return back;
}

void copy_on_host(const transfer& what) {
  if (what.rank == 1) {
    std::memcpy(what.to, what.from, what.run());
    return;
  }
  what.for_each_part(2, [](const transfer& plane) {
    switch (plane.run()) {
      case 4: return copy_rows(plane, std::integral_constant<std::size_t, 4>{});
      case 8: return copy_rows(plane, std::integral_constant<std::size_t, 8>{});
      default: return copy_rows(plane, plane.run());
    }
  });
}

chunked_transfer::chunked_transfer(const transfer& whole, std::size_t most_bytes) : whole_(whole) {
  auto room = static_cast<index_t>(most_bytes);
  while (cut_axis_ + 1 < whole.rank && whole.axes[cut_axis_].extent <= room) room /= whole.axes[cut_axis_++].extent;
  step_ = room;
  size_ = steps_ = (whole.axes[cut_axis_].extent + step_ - 1) / step_;
  for (int a = cut_axis_ + 1; a < whole.rank; ++a) size_ *= whole.axes[a].extent;
}

transfer chunked_transfer::operator[](index_t number) const {
  transfer chunk = whole_;
  const auto advance = [&](int axis, index_t count) {
    chunk.to += count * whole_.axes[axis].to_stride;
    chunk.from += count * whole_.axes[axis].from_stride;
  };
  const index_t first = number % steps_ * step_;
  advance(cut_axis_, first);
  chunk.axes[cut_axis_].extent = std::min(step_, whole_.axes[cut_axis_].extent - first);
  chunk.rank = cut_axis_ + 1;

  number /= steps_;
  for (int a = cut_axis_ + 1; a < whole_.rank; ++a) {
    advance(a, number % whole_.axes[a].extent);
    number /= whole_.axes[a].extent;
  }
  return chunk;
}

}  // namespace ferry::detail
