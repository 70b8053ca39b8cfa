#include "blas/kernels/tile_kernels.hpp"

#include "core/fail.hpp"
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
  if (!ferry::detail::runs_kernels(kind, backend::host))
    ferry::detail::fail("Ferry has no BLAS for {}; choose other devices or the host", to_string(kind));
  return host_kernels();
}

}  // namespace ferry::blas::detail
