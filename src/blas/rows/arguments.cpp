#include "blas/rows/arguments.hpp"

#include "core/fail.hpp"
#include "flow/data_owner.hpp"

namespace ferry::blas::detail {

void require_length(std::string_view call, const untyped_input& vector, index_t length) {
  if (const std::string& name = vector.label(); vector.extent(0) != length)
    ferry::detail::fail("{} needs \"{}\" to have length {}, but it has {}", call, name, length, vector.extent(0));
}

void require_apart(std::string_view call, const untyped_input& input, const untyped_input& output) {
  if (share_elements(input.erased(), output.erased()))
    ferry::detail::fail("{} was given an input and an output that overlap in \"{}\"", call, output.label());
}

bool are_same_vector(const untyped_input& a, const untyped_input& b) {
  const auto bytes_of = [](const auto& slice) { return regions_of(*slice.owner, slice.ranges); };
  return share_elements(a.erased(), b.erased()) && bytes_of(a.erased()) == bytes_of(b.erased());
}

}  // namespace ferry::blas::detail
