#include "blas/rows/arguments.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace ferry::blas::detail {

void require_length(std::string_view call, const untyped_input& vector, index_t length) {
  if (const std::string& name = vector.label(); vector.extent(0) != length)
    ferry::detail::fail("{} needs \"{}\" to have length {}, but it has {}", call, name, length, vector.extent(0));
}

void require_apart(std::string_view call, const untyped_input& input, const untyped_input& output) {
  const range read = input.bounds()[0];
  const range written = output.bounds()[0];
  if (input.erased().owner != output.erased().owner) return;
  if (std::max(read.begin, written.begin) < std::min(read.end, written.end))
    ferry::detail::fail("{} was given an input and an output that overlap in \"{}\"", call, output.label());
}

}  // namespace ferry::blas::detail
