// The test for the short way, on which a buffer goes to MPI as it is.
#pragma once

#include <ferry/mpi/shortcut.hpp>

#include "device/location.hpp"
#include "mpi/base/datatypes.hpp"

namespace ferry::mpi::detail {

bool is_ordinary_memory(const void* data, index_t bytes);

/// Whether it is a run of elements in memory that no device's work can touch, with a count that fits.
inline bool is_plain(const operand& buffer) {
  if (buffer.is_altered || buffer.rank != 0 || buffer.after != nullptr || buffer.holds != operand::content::elements ||
      buffer.elements > largest_count ||
      (buffer.used_as == role::receive && (buffer.resizes || buffer.has_hook_to_finish)))
    return false;
  return (buffer.on_host && !ferry::detail::any_pins()) ||
         is_ordinary_memory(buffer.data, buffer.elements * buffer.element_size);
}

/// Whether MPI would write what it also reads. Parts of one array that interleave may well be apart.
inline bool must_collide(const operand& what, const operand& into) {
  if (!overlap(what, into)) return false;
  const auto interleaves = [](const operand& each) {
    return each.rank != 0 || each.is_altered || each.displacements.is_given();
  };
  const bool starts_alike = what.data == into.data && !what.has_own_type &&
                            (into.resizes || !(into.displacements.is_given() || what.displacements.is_given()));
  return starts_alike || (!interleaves(what) && !interleaves(into));
}

inline int count_of(const operand& plain) { return static_cast<int>(plain.elements); }

}  // namespace ferry::mpi::detail
