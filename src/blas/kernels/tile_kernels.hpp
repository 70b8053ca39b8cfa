// What a back end's BLAS must do for one tile, in the terms of the reference BLAS.
#pragma once

#include <functional>
#include <optional>

#include <ferry/device/queue.hpp>

#include "blas/calls.hpp"

namespace ferry::blas::detail {

/// Column-major memory. A vector is one row, with its stride for the leading dimension.
struct operand {
  void* data = nullptr;
  int rows = 0;
  int columns = 0;
  int leading = 1;
};

/// No extent is 0. A call of real precision has no Hermitian routine and no conjugation.
struct kernel_call : dense_call {
  operand a = {}, b = {}, c = {};

  /// The length of the sums in a product.
  [[nodiscard]] int depth() const { return of_a == transpose::no ? a.columns : a.rows; }
};

/// Each call enqueues its work.
class tile_kernels {
 public:
  virtual ~tile_kernels() = default;

  /// For all routines but gemmt, potrf and potrs.
  virtual void run(queue& on, const kernel_call& call) const = 0;
  /// Once the work has ended, the queue's checks call `report` with LAPACK's `info`. Not on OpenCL.
  virtual void potrf(queue& on, const kernel_call& call, std::function<void(int)> report) const = 0;
};

/// Serves the host and emulated devices.
const tile_kernels& host_kernels();

/// Throws, with the reason, if the back end has no BLAS here.
const tile_kernels& kernels_for(backend kind);

/// c = a + beta c, in one triangle or in all of c. No BLAS has that.
void add_tile(queue& on, const kernel_call& call, std::optional<triangle> part);
/// On CUDA, `add_tile` needs NVRTC and a recent driver.
bool can_add_tiles(const device& on, precision type);

}  // namespace ferry::blas::detail
