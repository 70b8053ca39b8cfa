#include "blas/dense/product_order.hpp"

#include <algorithm>
#include <vector>

namespace ferry::blas::detail {
namespace {

index_t divided_up(index_t value, index_t by) { return (value + by - 1) / by; }

/// More would only need more room: with so many, a step takes longer than the copy of its inputs.
index_t leading_part(index_t tiles) { return std::min<index_t>(divided_up(3 * tiles, 4), 4); }

}  // namespace

void stream_past_blocks(const product_shape& shape, index_t room, const product_visitor& step) {
  // The tiles of two terms are there at once, so that copies overlap with kernels.
  const auto needs = [&](index_t longest) {
    const index_t rows = std::min(longest, shape.rows), columns = std::min(longest, shape.columns);
    return rows * columns + 2 * shape.terms * (rows + columns);
  };
  index_t longest = 1;
  while (longest < std::max(shape.rows, shape.columns) && needs(longest + 1) <= room) ++longest;
  const index_t rows = balanced_part(shape.rows, longest), columns = balanced_part(shape.columns, longest);

  for (index_t left = 0; left < shape.columns; left += columns)
    for (index_t top = 0; top < shape.rows; top += rows)
      for (index_t k = 0; k < shape.depth; ++k)
        for (index_t j = left; j < std::min(left + columns, shape.columns); ++j)
          for (index_t i = top; i < std::min(top + rows, shape.rows); ++i) step(i, j, k);
}

index_t balanced_part(index_t count, index_t most) {
  return divided_up(count, divided_up(count, std::clamp<index_t>(most, 1, count)));
}

leading_order::leading_order(const product_shape& shape, std::optional<triangle> part)
    : shape_(shape), part_(part), rows_(leading_part(shape.rows)), columns_(leading_part(shape.columns)) {}

void leading_order::visit(const product_visitor& step, const std::function<void(index_t, index_t)>& close) const {
  using tile = std::pair<index_t, index_t>;
  std::vector<tile> leading, rest;
  for (index_t j = 0; j < shape_.columns; ++j)
    for (index_t i = 0; i < shape_.rows; ++i)
      if (lies_in(part_, i, j)) (leads(i, j) ? leading : rest).emplace_back(i, j);
  // In growing squares, each of which needs few inputs that the one before did not.
  const auto square = [](tile each) { return std::max(each.first, each.second); };
  std::ranges::stable_sort(leading, {}, square);
  std::ranges::stable_sort(rest, {}, square);

  for (index_t k = 0; k < shape_.depth; ++k)
    for (const auto& [i, j] : leading) step(i, j, k);
  std::size_t closed = 0;
  for (std::size_t done = 0; done <= rest.size(); ++done) {
    // The last tile of the rest has the link to itself.
    for (; closed < leading.size() && closed * rest.size() < (done + 1) * leading.size(); ++closed)
      close(leading[closed].first, leading[closed].second);
    for (index_t k = 0; done < rest.size() && k < shape_.depth; ++k) step(rest[done].first, rest[done].second, k);
  }
}

}  // namespace ferry::blas::detail
