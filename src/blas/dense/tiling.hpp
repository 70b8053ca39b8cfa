#pragma once

#include <ferry/blas/options.hpp>

#include "blas/dense/matrix.hpp"

namespace ferry::blas::detail {

/// How one call is cut up.
struct call_tiling : tiling {
  index_t room;  ///< the tiles that each device holds; on several ranks it has no bound, since their devices may differ
};

/// choose_tiling, with one size of tile on all ranks: that of the anchor's distribution, if it has one.
call_tiling tiling_for(const flow& flow, const matrix_call& call, const matrix& anchor, const options& given);

}  // namespace ferry::blas::detail
