# Part of kernels.cmake.

set(FERRY_HIP_PLATFORM amd CACHE STRING "The platform of HIP: amd, or nvidia for tests without an AMD GPU")

# Defines ferry::hip_runtime and the command for HIP sources, or sets MISSING to what that needs.
function(_ferry_find_hip missing)
  set(${missing} "" PARENT_SCOPE)
  if(TARGET ferry::hip_runtime)
    return()
  endif()
  find_path(FERRY_HIP_INCLUDE hip/hip_version.h HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES include)
  if(NOT FERRY_HIP_INCLUDE)
    set(${missing} "HIP's headers (libamdhip64-dev, or ROCm in ROCM_PATH)" PARENT_SCOPE)
    return()
  endif()

  if(FERRY_HIP_PLATFORM STREQUAL "nvidia")
    _ferry_find_cuda(lacks)
    find_package(CUDAToolkit QUIET)
    set(libraries CUDA::cudart_static CUDA::cuda_driver)
  else()
    _ferry_find_hip_for_amd(lacks)
    set(libraries ${FERRY_HIP_LIBRARY})
  endif()
  set(${missing} "${lacks}" PARENT_SCOPE)
  if(lacks STREQUAL "")
    string(TOUPPER __HIP_PLATFORM_${FERRY_HIP_PLATFORM}__ platform)
    add_library(ferry::hip_runtime INTERFACE IMPORTED GLOBAL)
    target_include_directories(ferry::hip_runtime INTERFACE ${FERRY_HIP_INCLUDE})
    target_compile_definitions(ferry::hip_runtime INTERFACE ${platform})
    target_link_libraries(ferry::hip_runtime INTERFACE ${libraries})
  endif()
endfunction()

# The compiler is clang itself, since Debian's hipcc calls one that is too old for C++20.
function(_ferry_find_hip_for_amd missing)
  cmake_path(GET FERRY_HIP_INCLUDE PARENT_PATH root)
  find_library(FERRY_HIP_LIBRARY amdhip64 HINTS ${root}/lib)
  find_program(FERRY_HIP_COMPILER NAMES amdclang++ clang++-19 clang++ HINTS ${root}/llvm/bin)
  find_path(FERRY_HIP_BITCODE ockl.bc PATH_SUFFIXES amdgcn/bitcode
    HINTS ${root} ${root}/lib ${root}/lib/${CMAKE_LIBRARY_ARCHITECTURE})
  if(NOT FERRY_HIP_LIBRARY OR NOT FERRY_HIP_COMPILER OR NOT FERRY_HIP_BITCODE)
    set(${missing} "HIP's runtime, clang and the device libraries (libamdhip64-dev, clang-19, rocm-device-libs)"
        PARENT_SCOPE)
    return()
  endif()
  set(${missing} "" PARENT_SCOPE)

  set(CMAKE_HIP_ARCHITECTURES gfx90a CACHE STRING "HIP architectures")
  list(TRANSFORM CMAKE_HIP_ARCHITECTURES PREPEND --offload-arch= OUTPUT_VARIABLE flags)
  if(NOT EXISTS ${FERRY_HIP_BITCODE}/oclc_abi_version_600.bc)  # the runtime is too old for clang's default
    list(APPEND flags -mcode-object-version=4)
  endif()
  _ferry_set_kernel_command(HIP
    ${FERRY_HIP_COMPILER} --rocm-path=${root} --rocm-device-lib-path=${FERRY_HIP_BITCODE} ${flags})
endfunction()
