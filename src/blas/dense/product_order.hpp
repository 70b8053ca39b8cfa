// The order of the tasks of a product, which decides how soon a device can start and how often a tile travels.
#pragma once

#include <functional>
#include <optional>

#include <ferry/blas/forms.hpp>
#include <ferry/core/box.hpp>

namespace ferry::blas::detail {

/// In tiles.
struct product_shape {
  index_t rows, columns, depth;
  index_t terms = 1;  ///< each step reads this many tiles for its row, and as many for its column

  [[nodiscard]] index_t tiles() const { return rows * columns + terms * depth * (rows + columns); }
};

/// Adds term k to tile (i, j). The terms of a tile come in order.
using product_visitor = std::function<void(index_t i, index_t j, index_t k)>;

/// For devices that cannot hold all tiles, but `room`. Blocks of the result stay while their terms stream past.
void stream_past_blocks(const product_shape& shape, index_t room, const product_visitor& step);

/// The order for devices that hold all tiles. Most of the result leads: it takes term after term, so that arithmetic
/// soon outweighs the inputs that it needs. The rest follows tile by tile, each of which can then leave at once.
class leading_order {
 public:
  leading_order(const product_shape& shape, std::optional<triangle> part);

  /// The rows and columns that the leading tiles lie in, from 0. They leave out the diagonal of a triangle.
  [[nodiscard]] index_t rows() const { return rows_; }
  [[nodiscard]] index_t columns() const { return columns_; }
  [[nodiscard]] bool leads(index_t i, index_t j) const { return i < rows_ && j < columns_ && (!part_ || i != j); }

  /// Calls `close(i, j)` for each leading tile some time after its last step, evenly among the steps of the rest.
  void visit(const product_visitor& step, const std::function<void(index_t i, index_t j)>& close) const;

 private:
  product_shape shape_;
  std::optional<triangle> part_;
  index_t rows_, columns_;
};

inline bool lies_in(std::optional<triangle> part, index_t i, index_t j) {
  return !part || (part == triangle::lower ? i >= j : i <= j);
}

/// The size of the fewest equal parts of `count` that are at most `most` long.
index_t balanced_part(index_t count, index_t most);

}  // namespace ferry::blas::detail
