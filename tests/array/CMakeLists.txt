ferry_add_test(array SOURCES host_compiler_test.cpp host_threads_test.cpp
  KERNEL_SOURCES atomics_test.cpp parallel_for_test.cpp parallel_reduce_test.cpp parallel_scan_test.cpp teams_test.cpp)
ferry_add_test(containers SOURCES array_test.cpp deep_copy_test.cpp mirror_test.cpp LIBRARIES ferry_test_kernels)

ferry_add_test(bounds_check SOURCES bounds/bounds_check_test.cpp bounds/unchecked.cpp
  KERNEL_SOURCES bounds/checked_kernel.cpp)
target_compile_definitions(bounds_check_test PRIVATE FERRY_BOUNDS_CHECK)
set_target_properties(bounds_check_test PROPERTIES UNITY_BUILD OFF)

if(kernel_kind STREQUAL "CUDA")
  foreach(mistake UNMARKED_LOOP UNMARKED_SPLIT_LOOP UNMARKED_REDUCER)
    add_test(NAME compiler_reports.${mistake} COMMAND ${CMAKE_CUDA_COMPILER} -std=c++20 -x cu --ptx -o /dev/null -D${mistake}
             -isystem ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/missing_mark.cpp)
    set_tests_properties(compiler_reports.${mistake} PROPERTIES PASS_REGULAR_EXPRESSION "error.*must_be_marked" TIMEOUT 120)
  endforeach()
endif()
