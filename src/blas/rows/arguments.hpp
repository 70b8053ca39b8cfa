// Checks of the arguments of vector operations. Each throws an error that names `call`.
#pragma once

#include <string_view>

#include <ferry/blas/scalar.hpp>

namespace ferry::blas::detail {

void require_length(std::string_view call, const untyped_input& vector, index_t length);

/// Blocks run in any order, so one must not write what another reads.
void require_apart(std::string_view call, const untyped_input& input, const untyped_input& output);
/// Also if they are different aliases of one array.
bool are_same_vector(const untyped_input& a, const untyped_input& b);

}  // namespace ferry::blas::detail
