# Part of kernels.cmake.

# Defines ferry::sycl_runtime and the command for SYCL sources, or sets MISSING to what that needs.
function(_ferry_find_sycl missing)
  set(${missing} "" PARENT_SCOPE)
  if(TARGET ferry::sycl_runtime)
    return()
  endif()
  find_program(FERRY_SYCL_COMPILER icpx HINTS ${FERRY_SYCL_ROOT} ENV CMPLR_ROOT PATH_SUFFIXES bin)
  if(FERRY_SYCL_COMPILER)
    cmake_path(GET FERRY_SYCL_COMPILER PARENT_PATH folder)
    cmake_path(GET folder PARENT_PATH root)
    find_library(FERRY_SYCL_LIBRARY sycl HINTS ${root}/lib)
  endif()
  if(NOT FERRY_SYCL_LIBRARY)
    set(${missing} "DPC++ (put icpx on PATH, or name its prefix in FERRY_SYCL_ROOT)" PARENT_SCOPE)
    return()
  endif()

  add_library(ferry::sycl_runtime INTERFACE IMPORTED GLOBAL)
  target_link_libraries(ferry::sycl_runtime INTERFACE ${FERRY_SYCL_LIBRARY})
  # Last, since the prefix may have its own copies of other libraries' headers.
  target_compile_options(ferry::sycl_runtime INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-idirafter${root}/include>)
  # By default DPC++ reorders arithmetic, takes indices for 32 bits, and builds all kernels when one is first used.
  _ferry_set_kernel_command(SYCL ${FERRY_SYCL_COMPILER} -fsycl -fp-model=precise -fno-sycl-id-queries-fit-in-int
    -fsycl-device-code-split=per_kernel -no-intel-lib)
endfunction()
