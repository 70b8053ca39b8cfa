target_sources(ferry PRIVATE
  host/control_group.cpp host/host_driver.cpp host/thread_pool.cpp host/topology.cpp
  emulated/behaviour.cpp emulated/emulated_capture.cpp emulated/emulated_driver.cpp emulated/emulated_ipc.cpp
  emulated/emulated_queue.cpp
  native.cpp opencl/native.cpp presence.cpp registry.cpp)
target_sources(ferry PRIVATE host/launcher_process.cpp sharing/division.cpp sharing/node_share.cpp)

set(cuda_and_hip gpu/checks.cpp gpu/gpu_capture.cpp gpu/gpu_driver.cpp gpu/gpu_ipc.cpp gpu/gpu_kernel.cpp
  gpu/gpu_queue.cpp gpu/graph_nodes.cpp gpu/host_memory.cpp)

if(FERRY_HAS_CUDA)
  ferry_add_module(cuda ${cuda_and_hip} cuda/cuda_program.cpp cuda/cuda_vendor.cpp gpu/strided_copy.cu)
  target_link_libraries(ferry_cuda_module PRIVATE CUDA::cudart_static)
  ferry_add_module(nvrtc cuda/nvrtc.cpp)
  target_link_libraries(ferry_nvrtc_module PRIVATE ${FERRY_NVRTC_LIBRARY})
  target_include_directories(ferry_nvrtc_module SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()

if(FERRY_HAS_HIP)
  ferry_add_module(hip ${cuda_and_hip} hip/hip_program.cpp hip/hip_vendor.cpp)
  ferry_join_sources(kernels hip_kernels.cu gpu/strided_copy.cu)
  _ferry_add_kernel_sources(HIP ferry_hip_module ${kernels})
  target_compile_definitions(ferry_hip_module PRIVATE FERRY_FOR_HIP)
  ferry_add_module(hiprtc hip/hiprtc.cpp)
  target_link_libraries(ferry_hiprtc_module PRIVATE ferry::hip_runtime ${FERRY_HIP_COMPILER_LIBRARIES})
  if(FERRY_HIP_PLATFORM STREQUAL "amd")
    target_sources(ferry_hiprtc_module PRIVATE hip/code_object.cpp)
  endif()
endif()

if(FERRY_HAS_SYCL)
  ferry_add_module(sycl)
  ferry_join_sources(files src_backends_sycl.cxx sycl/markers.cpp sycl/sycl_driver.cpp sycl/sycl_queue.cpp sycl/target.cpp)
  _ferry_add_kernel_sources(SYCL ferry_sycl_module ${files})
endif()

if(FERRY_HAS_OPENCL)
  ferry_add_module(opencl opencl/api.cpp opencl/build_turn.cpp opencl/compiler.cpp opencl/copier.cpp
    opencl/exit_watch.cpp opencl/host_steps.cpp opencl/memory.cpp opencl/opencl_driver.cpp opencl/opencl_kernel.cpp
    opencl/opencl_queue.cpp opencl/stream.cpp opencl/strided_kernels.cpp opencl/target.cpp)
  target_link_libraries(ferry_opencl_module PRIVATE OpenCL::OpenCL Threads::Threads)
endif()
