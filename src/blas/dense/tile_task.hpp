#pragma once

#include <functional>

#include "blas/dense/matrix.hpp"

namespace ferry::blas::detail {

struct tile_place {
  device on;
  int rank;
  int priority = 0;
};

/// Submits a call on tiles of any layouts as one task. Without `a`, it only multiplies c by beta, in the triangle if
/// the routine has one. `report` is for potrf, and gets LAPACK's `info`.
void submit_tile(flow& flow, const tile_place& place, const matrix_call& tiles, std::function<void(int)> report = {});

/// c = a + beta c, for whole tiles of one layout.
void submit_sum(flow& flow, const tile_place& place, const matrix_call& tiles);

}  // namespace ferry::blas::detail
