// This folder is built twice, into the modules of CUDA and of HIP, and is written in CUDA's names.
#pragma once

#include <ferry/device/device.hpp>

#if defined(FERRY_FOR_HIP)
#include "backends/hip/cuda_names.hpp"
#else
#include <cuda_runtime_api.h>
#endif

namespace ferry::detail::gpu {

#if defined(FERRY_FOR_HIP)
constexpr backend own_backend = backend::hip;
#else
constexpr backend own_backend = backend::cuda;
#endif

}  // namespace ferry::detail::gpu
