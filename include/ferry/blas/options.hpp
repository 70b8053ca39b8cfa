#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include <ferry/blas/element.hpp>
#include <ferry/flow/flow.hpp>

namespace ferry::blas {

/// What is left unset here is chosen from the problem and the flow's devices.
struct options {
  index_t tile = 0;              ///< rows and columns of a tile; the most rows in a block of a vector or sparse matrix
  std::optional<place> on = {};  ///< by default the accelerators that have a BLAS and room for tiles, else the host
};

/// How a matrix is cut up and where its tasks run.
struct tiling {
  index_t tile;
  std::vector<device> devices;
};

namespace detail {
tiling choose_dense_tiling(const flow& flow, index_t n, std::size_t element_size, const options& given);
}

/// The choice that the dense routines make for matrices whose longest side is `n`.
template <element T = double>
tiling choose_tiling(const flow& flow, index_t n, const options& given = {}) {
  return detail::choose_dense_tiling(flow, n, sizeof(T), given);
}

}  // namespace ferry::blas
