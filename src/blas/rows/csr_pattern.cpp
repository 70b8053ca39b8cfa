#include "blas/rows/csr_pattern.hpp"

#include <algorithm>
#include <functional>
#include <limits>

#include "core/fail.hpp"

namespace ferry::blas::detail {
namespace {

using ferry::detail::fail;

index_t length_of(const index_span& numbers) {
  return std::visit([](const auto& each) { return std::ssize(each); }, numbers);
}

range hull(range a, range b) {
  if (a.size() == 0 || b.size() == 0) return a.size() == 0 ? b : a;
  return {std::min(a.begin, b.begin), std::max(a.end, b.end)};
}

}  // namespace

csr_pattern::csr_pattern(flow& flow, std::string_view name, indices<2> extents, index_span row_offsets,
                         index_span column_indices, index_t values) {
  constexpr index_t most = std::numeric_limits<std::int32_t>::max();
  if (std::min(extents[0], extents[1]) < 0 || extents[1] > most) {
    fail("the sparse matrix \"{}\" cannot be {} x {}: no extent is negative, and there are at most {} columns", name,
         extents[0], extents[1], most);
  }
  if (length_of(row_offsets) - 1 != extents[0]) {
    fail("the sparse matrix \"{}\" has {} rows and needs one row offset more than that, but it got {}", name,
         extents[0], length_of(row_offsets));
  }
  if (length_of(column_indices) != values)
    fail("the sparse matrix \"{}\" has {} column indices but {} values", name, length_of(column_indices), values);

  copy_offsets(name, row_offsets, values);
  offsets_ = flow.create<index_t>(fmt::format("{}.row_offsets", name), {own_offsets_.size()});
  columns_ = flow.create<std::int32_t>(fmt::format("{}.column_indices", name), {values});
  std::ranges::copy(own_offsets_, flow.acquire(writes(offsets_)).view().data());
  copy_columns(name, column_indices, extents[1], flow.acquire(writes(columns_)).view());
}

void csr_pattern::copy_offsets(std::string_view name, index_span given, index_t entries) {
  std::visit([&](const auto& each) { own_offsets_.assign(each.begin(), each.end()); }, given);
  if (own_offsets_.front() != 0 || own_offsets_.back() != entries) {
    fail("the row offsets of \"{}\" must run from 0 to its {} entries, but they run from {} to {}", name, entries,
         own_offsets_.front(), own_offsets_.back());
  }
  if (const auto fall = std::ranges::adjacent_find(own_offsets_, std::greater{}); fall != own_offsets_.end()) {
    fail("the row offsets of \"{}\" must not decrease, but row {} runs from {} to {}", name,
         fall - own_offsets_.begin(), fall[0], fall[1]);
  }
}

void csr_pattern::copy_columns(std::string_view name, index_span given, index_t columns, const view<std::int32_t>& to) {
  const auto copy = [&](const auto& from) {
    for (index_t row = 0; row + 1 < std::ssize(own_offsets_); ++row) {
      if (row % rows_per_group == 0) columns_of_groups_.emplace_back();
      range reached = columns_of_groups_.back();
      for (range left = entries_of({row, row + 1}); left.begin < left.end; ++left.begin) {
        const index_t column = from.data()[left.begin];
        if (column < 0 || column >= columns) {
          fail("row {} of \"{}\" has an entry in column {}, but the matrix has {} columns, which count from 0", row,
               name, column, columns);
        }
        to(left.begin) = static_cast<std::int32_t>(column);
        reached = hull(reached, {column, column + 1});
      }
      columns_of_groups_.back() = reached;
    }
  };
  std::visit(copy, given);
}

range csr_pattern::entries_of(range rows) const {
  return {own_offsets_[static_cast<std::size_t>(rows.begin)], own_offsets_[static_cast<std::size_t>(rows.end)]};
}

range csr_pattern::columns_of(range rows) const {
  range all;
  for (index_t group = rows.begin / rows_per_group; group * rows_per_group < rows.end; ++group)
    all = hull(all, columns_of_groups_[static_cast<std::size_t>(group)]);
  return all;
}

std::shared_ptr<const csr_pattern> make_pattern(flow& flow, std::string_view label, indices<2> extents,
                                                index_span row_offsets, index_span column_indices, index_t values) {
  return std::make_shared<csr_pattern>(flow, label, extents, row_offsets, column_indices, values);
}

}  // namespace ferry::blas::detail
