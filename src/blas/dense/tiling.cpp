#include "blas/dense/tiling.hpp"

#include <cmath>
#include <limits>

#include "blas/device_choice.hpp"
#include "blas/kernels/tile_kernels.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "device/driver.hpp"
#include "flow/ranks/agreement.hpp"
#include "flow/ranks/ownership.hpp"

namespace ferry::blas {
namespace {

using ferry::detail::fail;
using ferry::detail::size_text;

constexpr index_t tiles_for_overlap = 12;
constexpr index_t smallest_tile = 16;

struct tile_needs {
  index_t longest_side;
  std::size_t element_size;
  std::size_t tiles_of_one_task = 3;
};

std::size_t bytes_of_tile(index_t tile, std::size_t element_size) {
  const auto side = static_cast<std::size_t>(std::min(tile, index_t{1} << 28U));
  return ferry::detail::aligned(side * side * element_size);
}

index_t round_down(index_t value, index_t step) { return value / step * step; }

/// Large enough for the kernels to run near their peak, and small enough to leave work beside the critical path.
index_t natural_tile(const flow& flow, index_t n, const device& on) {
  if (on.backend() == backend::cuda || on.backend() == backend::opencl)
    return std::clamp<index_t>(round_down(n / 6 + 1023, 1024), 1024, 4096);
  const auto across = static_cast<index_t>(4 + 3 * std::sqrt(flow.workers() * flow.ranks()));
  return std::clamp<index_t>(round_down(n / across, 64), 128, 512);
}

index_t tile_on(const flow& flow, index_t n, std::size_t element_size, const device& on) {
  const index_t natural = natural_tile(flow, n, on);
  if (on == host()) return natural;
  const double elements =
      static_cast<double>(flow.memory_limit(on)) / static_cast<double>(element_size) / tiles_for_overlap;
  const auto fitting = static_cast<index_t>(std::sqrt(elements));
  return std::clamp(round_down(fitting, fitting > 512 ? 128 : smallest_tile), smallest_tile, natural);
}

/// Throws, with the reason, if `on` cannot take tiles of that size.
void require_tiles(const flow& flow, const device& on, index_t tile, const tile_needs& needs) {
  if (const std::size_t needed = needs.tiles_of_one_task * bytes_of_tile(tile, needs.element_size);
      flow.memory_limit(on) < needed)
    fail<out_of_memory>(
        "tiles of {} rows need {} on {}, but the limit is {}; use smaller tiles or raise FERRY_DEVICE_MEMORY", tile,
        size_text(needed), on.name(), size_text(flow.memory_limit(on)));
  detail::kernels_for(on.backend());
}

tiling own_tiling(const flow& flow, const tile_needs& needs, const options& given) {
  const auto tile_for = [&](const device& on) {
    const index_t n = needs.longest_side;
    return std::max<index_t>(1, std::min(n, given.tile != 0 ? given.tile : tile_on(flow, n, needs.element_size, on)));
  };
  tiling chosen{std::numeric_limits<index_t>::max(), detail::choose_devices(flow, given, [&](const device& on) {
                  require_tiles(flow, on, tile_for(on), needs);
                })};
  for (const device& each : chosen.devices) chosen.tile = std::min(chosen.tile, tile_for(each));
  return chosen;
}

tiling agreed_tiling(const flow& flow, const tile_needs& needs, const detail::matrix& anchor, options own) {
  // Smaller tiles would spend their time in the runtime, and larger ones leave too few tasks.
  const index_t stated = ferry::detail::stated_tile(anchor.slice()).value_or(0);
  if (own.tile == 0 && stated >= 32 && stated <= 4096) own.tile = stated;
  if (own.tile != 0 && !own.on) return own_tiling(flow, needs, own);  // no device can make that fail

  tiling chosen;
  ferry::detail::do_on_all_ranks(*flow.state(), "the choice of devices",
                                 [&] { chosen = own_tiling(flow, needs, own); });
  for (const auto& each : ferry::detail::gather_numbers(*flow.state(), "the choice of tiles", {chosen.tile}))
    chosen.tile = std::min(chosen.tile, each[0]);
  return chosen;
}

}  // namespace

tiling detail::choose_dense_tiling(const flow& flow, index_t n, std::size_t element_size, const options& given) {
  return own_tiling(flow, {n, element_size}, given);
}

detail::call_tiling detail::tiling_for(const flow& flow, const matrix_call& call, const matrix& anchor,
                                       const options& given) {
  tile_needs needs{std::max({call.c.rows(), call.c.columns(), call.depth()}), size_of(call.type)};
  const bool may_copy = call.what != routine::gemv &&
                        (is_complex(call.type) || has_symmetric_input(call.what) || is_rank_update(call.what));
  needs.tiles_of_one_task += call.what == routine::gemmt ? 1 : 0;
  for (const matrix* each : {&call.a, &call.b})
    needs.tiles_of_one_task += *each && may_copy && each->order() != call.c.order() ? 1 : 0;
  constexpr index_t unbounded = std::numeric_limits<index_t>::max();
  if (flow.ranks() > 1) return {agreed_tiling(flow, needs, anchor, given), unbounded};

  call_tiling chosen{own_tiling(flow, needs, given), unbounded};
  for (const device& each : chosen.devices)
    if (each != host())
      chosen.room = std::min(
          chosen.room, static_cast<index_t>(flow.memory_limit(each) / bytes_of_tile(chosen.tile, needs.element_size)));
  return chosen;
}

}  // namespace ferry::blas
