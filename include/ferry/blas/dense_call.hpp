// Where the dense routines drop their types.
#pragma once

#include <ferry/blas/element.hpp>
#include <ferry/blas/forms.hpp>
#include <ferry/blas/options.hpp>

namespace ferry::blas::detail {

using ferry::detail::data_slice;

/// Checks the call and submits its tasks. An input that the routine lacks is a slice of nothing.
void submit_dense(flow& flow, dense_call form, const data_slice& a, const data_slice& b, const data_slice& c,
                  const options& given);

}  // namespace ferry::blas::detail
