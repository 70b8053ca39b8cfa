#include <algorithm>
#include <cstring>
#include <memory>

#include <ferry/array/loops/grid.hpp>
#include <ferry/array/loops/host.hpp>
#include <ferry/array/loops/team_loop.hpp>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace ferry::detail {
namespace {

/// Far more than any GPU has, and little enough that every thread of the host can have its own.
constexpr std::size_t most_scratch_bytes = std::size_t{64} << 20U;

}  // namespace

std::size_t team_shape::add_scratch(std::span<const index_t> extents, std::size_t element_size, std::size_t alignment) {
  // At least 16 bytes, for wide loads.
  alignment = std::max<std::size_t>(alignment, 16);
  const std::size_t offset = (scratch_bytes + alignment - 1) / alignment * alignment;
  std::size_t bytes = element_size;
  for (const index_t extent : extents) {
    if (extent < 0 || __builtin_mul_overflow(bytes, extent, &bytes) || bytes > SIZE_MAX >> 16U)
      fail("a team cannot have scratch memory of {} elements", shape_text(extents));
  }
  scratch_bytes = offset + bytes;
  return offset;
}

void team_shape::check(std::string_view label) const {
  if (members < 1) fail("loop \"{}\" cannot have teams of {} members", label, members);
  if (scratch_bytes > most_scratch_bytes)
    fail<out_of_memory>("loop \"{}\" needs {} of scratch memory for each team, but no device has more than {}", label,
                        size_text(scratch_bytes), size_text(most_scratch_bytes));
  if (count > 0) count_indices(label, static_cast<std::uint64_t>(count));
}

void share_teams(const team_plan& plan, void (*run)(const void* kernel, const team_context&), const void* kernel) {
  const std::size_t bytes = plan.shape.scratch_bytes;
  share_parts(plan.shape.count, [&](range part) {
    const auto lines = std::make_unique_for_overwrite<scratch_line[]>(bytes / scratch_alignment + 1);
    auto* memory = reinterpret_cast<std::byte*>(lines.get());
    for (index_t index = part.begin; index < part.end; ++index) {
      if (plan.poisons) std::memset(memory, 0xff, bytes);
      run(kernel, {index, plan.shape.count, memory, bytes, plan.label.c_str()});
    }
  });
}

unsigned fit_team(const queue& on, const team_plan& plan, block_limits limits) {
  if (plan.shape.scratch_bytes > limits.scratch_bytes)
    fail<out_of_memory>("loop \"{}\" needs {} of scratch memory for each team, but {} has {}; use smaller tiles",
                        plan.label, size_text(plan.shape.scratch_bytes), on.device().name(),
                        size_text(limits.scratch_bytes));
  // Inner reductions need whole warps.
  const auto wanted = static_cast<unsigned>(plan.shape.members) + warp_threads - 1;
  return std::min(wanted, static_cast<unsigned>(std::min(limits.threads, most_team_members))) / warp_threads *
         warp_threads;
}

void throw_barrier_in_inner_loop(const char* label) {
  fail("loop \"{}\" has a barrier within an inner loop, which not all members of a team reach; move it out", label);
}

void throw_foreign_scratch(const char* label) {
  fail("loop \"{}\" uses scratch memory that is not of its own ferry::teams", label);
}

}  // namespace ferry::detail
