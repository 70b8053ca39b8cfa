#include "blas/kernels/tile_kernels.hpp"

#include "blas/device_choice.hpp"
#include "device/module.hpp"

namespace ferry::blas::detail {

const tile_kernels& kernels_for(backend kind) {
  if (kind == backend::cuda) {
    static const auto* const cublas = static_cast<const tile_kernels*>(ferry::detail::load_module("blas_cuda"));
    return *cublas;
  }
  if (kind == backend::opencl) {
    static const auto* const clblast = static_cast<const tile_kernels*>(ferry::detail::load_module("blas_opencl"));
    return *clblast;
  }
  if (!ferry::detail::runs_kernels(kind, backend::host)) throw_no_blas(kind);
  return host_kernels();
}

}  // namespace ferry::blas::detail
