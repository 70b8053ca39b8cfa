add_library(ferry_blas SHARED
  device_choice.cpp
  dense/dense_call.cpp dense/packed.cpp dense/potrf.cpp dense/product_order.cpp dense/products.cpp dense/tile_task.cpp
  dense/tiled_matrix.cpp dense/tiling.cpp dense/triangular.cpp
  kernels/add_tile.cpp kernels/host_kernels.cpp kernels/tile_kernels.cpp)
add_library(ferry::blas ALIAS ferry_blas)
ferry_own_target(ferry_blas)
target_link_libraries(ferry_blas PUBLIC ferry::ferry PRIVATE ferry_host_blas fmt::fmt ${CMAKE_DL_LIBS})

if(FERRY_HAS_CUDA)
  ferry_add_module(blas_cuda cuda/cuda_kernels.cpp cuda/handles.cpp cuda/pivot_check.cu)
  target_link_libraries(ferry_blas_cuda_module PRIVATE CUDA::cublas CUDA::cusolver CUDA::cudart_static)
endif()
if(FERRY_HAS_CLBLAST)
  ferry_add_module(blas_opencl opencl/clblast_kernels.cpp opencl/placed_tile.cpp)
  target_link_libraries(ferry_blas_opencl_module PRIVATE PkgConfig::clblast OpenCL::OpenCL)
endif()
add_subdirectory(rows)
