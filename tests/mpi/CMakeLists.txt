ferry_add_mpi_test(mpi_collectives
  SOURCES collective_counts_test.cpp collective_movement_test.cpp collective_neighbours_test.cpp
          collective_reductions_test.cpp collective_rules_test.cpp)
if(kernel_kind STREQUAL "CUDA")
  ferry_add_mpi_test(mpi_foreign_memory SOURCES foreign_memory_test.cu RANKS 2)
endif()

ferry_add_mpi_test(mpi_messages
  SOURCES datatypes_test.cpp device_messages_test.cpp handles_test.cpp messages_test.cpp requests_test.cpp
  LIBRARIES ferry_test_kernels)
ferry_test_on_ranks(mpi_messages_without_threads mpi_messages_test RANKS 2 ENVIRONMENT FERRY_TEST_THREADING=single)

ferry_add_mpi_test(mpi_node_sharing SOURCES node_sharing_test.cpp RANKS 2)
if(FERRY_HAS_OPENCL)
  target_link_libraries(mpi_node_sharing_test PRIVATE OpenCL::OpenCL)
endif()
if(TARGET ferry_command)
  set(shared_by_hand FERRY_DEVICES=emulated:0,emulated:1 FERRY_DEVICE_MEMORY=2M)
  foreach(map 1,0+1 0,2)
    add_test(NAME info_on_ranks/${map} COMMAND ${PROJECT_SOURCE_DIR}/scripts/mpi-run 2 $<TARGET_FILE:ferry_command> info)
    set_tests_properties(info_on_ranks/${map} PROPERTIES LABELS mpi TIMEOUT 60 FAIL_REGULAR_EXPRESSION "Ranks.*Ranks"
      ENVIRONMENT "MPIEXEC=${MPIEXEC_EXECUTABLE};${shared_by_hand};FERRY_RANK_DEVICES=${map};POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/test-caches/pocl")
  endforeach()
  add_dependencies(mpi_tests ferry_command)
  set_tests_properties(info_on_ranks/1,0+1 PROPERTIES PASS_REGULAR_EXPRESSION
    "\n  0 [^\n]*  emulated:1 .2 MiB, one of 2 ranks.\n  1 [^\n]*  emulated:0, emulated:1 ")
  set_tests_properties(info_on_ranks/0,2 PROPERTIES PASS_REGULAR_EXPRESSION "ferry: the entry \"2\" of FERRY_RANK_DEVICES")
endif()

add_executable(mpi_whole_programs whole_programs.cpp)
ferry_own_target(mpi_whole_programs)
set_target_properties(mpi_whole_programs PROPERTIES CXX_EXTENSIONS ON)
target_link_libraries(mpi_whole_programs PRIVATE ferry::mpi ${CMAKE_DL_LIBS})
set(programs exception_escapes exception_passes_a_send handles_outlive_mpi host_data_starts_no_cuda_context
             more_than_two_gibibytes numbers_that_mpi_has_no_type_for)
if(MPI_C_VERSION VERSION_GREATER_EQUAL 4)
  list(APPEND programs session_without_a_world)
endif()
foreach(program IN LISTS programs)
  ferry_test_on_ranks(mpi_program.${program} mpi_whole_programs
    RANKS 2 ARGUMENTS ${program} ENVIRONMENT FERRY_MPI_PATIENCE=0)
endforeach()
set_tests_properties(mpi_program.exception_escapes/ranks_2 PROPERTIES PASS_REGULAR_EXPRESSION "caught: rank 1 gives up")
set_tests_properties(mpi_program.exception_passes_a_send/ranks_2 PROPERTIES
  PASS_REGULAR_EXPRESSION "unwinding the stack past send to rank 0")

add_library(ferry_message_mistakes OBJECT messages_must_not_compile.cpp)
ferry_own_target(ferry_message_mistakes)
target_link_libraries(ferry_message_mistakes PRIVATE ferry::mpi)

function(ferry_expect_one_error mistake message)
  if(NOT FERRY_SANITIZE)
    list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
    add_test(NAME compiler_reports.${mistake} COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -D${mistake}
             -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX -I${PROJECT_SOURCE_DIR}/include ${includes}
             ${CMAKE_CURRENT_SOURCE_DIR}/messages_must_not_compile.cpp)
    set_tests_properties(compiler_reports.${mistake} PROPERTIES
      PASS_REGULAR_EXPRESSION "error: [^\n]*${message}" FAIL_REGULAR_EXPRESSION " error: .* error: " TIMEOUT 120)
  endif()
endfunction()
ferry_expect_one_error(VECTOR_OF_BOOL "this is not an MPI buffer")
ferry_expect_one_error(POINTER_AS_BUFFER "this is not an MPI buffer")
ferry_expect_one_error(NESTED_VECTORS "this is not an MPI buffer")
ferry_expect_one_error(RECEIVE_INTO_CONST "must be writable")
ferry_expect_one_error(RESIZE_A_SPAN "needs a buffer that can be resized")
