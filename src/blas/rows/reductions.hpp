#pragma once

#include <span>

#include "blas/rows/row_blocks.hpp"

namespace ferry::blas::detail {

/// nrm2 in blocks that have already been chosen. It does not check its arguments.
void submit_norm(flow& flow, std::span<const row_block> blocks, precision type, const untyped_input& x,
                 const untyped_output& result);

}  // namespace ferry::blas::detail
