find_package(GTest REQUIRED)
include(GoogleTest)
include(exports.cmake)

# Test code takes far longer to optimise than to run. A test that computes much adds -O2 to its own target.
foreach(language CXX CUDA)
  foreach(type RELEASE RELWITHDEBINFO MINSIZEREL DEBUG)
    string(REGEX REPLACE "(^| )-O[0-3sg]" "" CMAKE_${language}_FLAGS_${type} "${CMAKE_${language}_FLAGS_${type}}")
  endforeach()
endforeach()

if(FERRY_SANITIZE)
  add_compile_definitions(FERRY_TEST_SANITIZED)
endif()
if(FERRY_SANITIZE MATCHES "thread")
  add_compile_definitions(FERRY_TEST_TSAN)
endif()

# Builds bin/NAME_test, with the main function of the target MAIN, from the arguments that its caller has parsed.
function(_ferry_add_test_program name main)
  add_executable(${name}_test ${arg_SOURCES})
  list(LENGTH arg_KERNEL_SOURCES count)
  if(count GREATER 1 AND FERRY_UNITY_BUILD AND NOT kernel_kind STREQUAL "HOST")
    ferry_join_sources(arg_KERNEL_SOURCES ${name}_kernels.cu ${arg_KERNEL_SOURCES})
  endif()
  if(arg_KERNEL_SOURCES)
    ferry_kernel_sources(${name}_test ${arg_KERNEL_SOURCES})
  endif()
  if(arg_SYCL_SOURCES)
    _ferry_add_kernel_sources(SYCL ${name}_test ${arg_SYCL_SOURCES})
  endif()
  ferry_own_target(${name}_test)
  target_link_libraries(${name}_test PRIVATE
    ferry::ferry ferry_test_support fmt::fmt GTest::gmock ${main} ${arg_LIBRARIES})
endfunction()

# ferry_add_test(NAME SOURCES files... [KERNEL_SOURCES files...] [SYCL_SOURCES files...] [LIBRARIES targets...]
# [TIMEOUT seconds]) builds bin/NAME_test. Each case in it is one test of CTest, and TIMEOUT applies to each.
function(ferry_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TIMEOUT" "SOURCES;KERNEL_SOURCES;SYCL_SOURCES;LIBRARIES")
  if(NOT arg_TIMEOUT)
    set(arg_TIMEOUT 120)
  endif()
  _ferry_add_test_program(${name} GTest::gtest_main)
  gtest_discover_tests(${name}_test NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT ${arg_TIMEOUT} LABELS ${name})
endfunction()

# ferry_add_mpi_test takes the same, and [RANKS counts...]. A launch is slow, so the whole program is one test of CTest
# for each count of ranks, and TIMEOUT applies to all its cases together.
function(ferry_add_mpi_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TIMEOUT" "SOURCES;KERNEL_SOURCES;SYCL_SOURCES;LIBRARIES;RANKS")
  _ferry_add_test_program(${name} ferry_test_mpi_main)
  ferry_test_on_ranks(${name} ${name}_test RANKS ${arg_RANKS} TIMEOUT ${arg_TIMEOUT} ARGUMENTS --gtest_brief=1)
endfunction()

ferry_add_folders(support core device backends array mpi flow blas dropin c openmp cluster faults command fuzz package)
if(FERRY_HAS_MPI)
  ferry_add_folders(mpi/adapters mpi/overhead)
endif()
