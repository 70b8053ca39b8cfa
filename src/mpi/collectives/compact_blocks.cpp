#include "mpi/collectives/compact_blocks.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "mpi/base/runtime.hpp"

namespace ferry::mpi::detail {

bool fits_int(const block_list& blocks) {
  for (std::size_t i = 0; i < blocks.size(); ++i)
    if (blocks.counts[i] > largest_count || (blocks.counts[i] != 0 && blocks.displacements[i] > largest_count))
      return false;
  return true;
}

compact_blocks::compact_blocks(const wire& memory, const block_list& blocks, std::optional<std::size_t> skipped,
                               std::string_view operation)
    : data(memory.data()), type(memory.type()), memory_(memory), original_(blocks), packed_(blocks) {
  if (skipped && blocks.size() != 0) original_.counts[*skipped] = packed_.counts[*skipped] = 0;
  index_t unit = 1;
  index_t middle = 0;
  if (!fits_int(original_)) {
    packed_ = block_list::of(original_.counts);
    unit = std::reduce(packed_.counts.begin(), packed_.counts.end(), index_t{0},
                       [](index_t a, index_t b) { return std::gcd(a, b); });
    index_t last_start = 0;
    for (std::size_t i = 0; i < packed_.size(); ++i)
      if (packed_.counts[i] != 0) last_start = packed_.displacements[i] / unit;
    middle = std::max<index_t>(last_start - largest_count, 0);
    if (std::ranges::max(packed_.counts) / unit > largest_count || middle > largest_count ||
        memory.item().upper > memory.item().extent) {
      fail(
          "{}: MPI 3 has no call for these counts, of {} items in all. Let the ranks exchange them, with "
          "views::auto_counts or views::resize on every rank's receive buffer, or use an MPI 4 library",
          operation, packed_.total());
    }
    copy_.emplace(host(), static_cast<std::size_t>(memory.item().span(packed_.end())));
    copy(true);
    if (unit > 1) type = (unit_ = lump_of(unit, type)).handle;
    data = copy_->data<std::byte>() + middle * unit * memory.item().extent;
  }
  for (std::size_t i = 0; i < packed_.size(); ++i) {
    counts.push_back(static_cast<int>(packed_.counts[i] / unit));
    displacements.push_back(counts.back() != 0 ? static_cast<int>(packed_.displacements[i] / unit - middle) : 0);
  }
}

void compact_blocks::copy(bool packs) const {
  const item_layout& item = memory_.item();
  for (std::size_t i = 0; copy_ && i < packed_.size(); ++i) {
    if (packed_.counts[i] == 0) continue;
    std::byte* own = memory_.data() + original_.displacements[i] * item.extent;
    std::byte* packed = copy_->data<std::byte>() + packed_.displacements[i] * item.extent;
    std::memcpy(packs ? packed : own, packs ? own : packed, static_cast<std::size_t>(item.span(packed_.counts[i])));
  }
}

void compact_blocks::copy_back() const { copy(false); }

}  // namespace ferry::mpi::detail
