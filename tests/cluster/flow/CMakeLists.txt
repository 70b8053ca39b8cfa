# The same cases run on thread ranks and on MPI.
add_library(ferry_test_on_ranks OBJECT
  adoption_test.cpp distribution_test.cpp fault_test.cpp file_test.cpp random_test.cpp traffic_test.cpp)
ferry_own_target(ferry_test_on_ranks)
target_link_libraries(ferry_test_on_ranks PUBLIC ferry_test_programs ferry_test_loops ferry_test_support)
if(FERRY_HAS_BLAS)
  target_sources(ferry_test_on_ranks PRIVATE blas_test.cpp)
  target_link_libraries(ferry_test_on_ranks PUBLIC ferry_test_dense)
endif()

ferry_add_test(ranks SOURCES handover_test.cpp on_threads.cpp patience_test.cpp LIBRARIES ferry_test_on_ranks ferry::cluster)
if(FERRY_HAS_MPI)
  ferry_add_mpi_test(mpi_ranks SOURCES on_processes.cpp LIBRARIES ferry_test_on_ranks ferry::cluster RANKS 1 2 3 4 TIMEOUT 300)
endif()

# The programs that these start have no suppressions for MPI's own leaks.
if(FERRY_HAS_MPI AND FERRY_HAS_BLAS AND FERRY_HAS_COMMAND AND NOT FERRY_SANITIZE)
  set(most_ranks 4)
  if(ferry_launcher_banner MATCHES "HYDRA")
    set(most_ranks 2)
  endif()
  add_dependencies(mpi_tests ferry_command)
  foreach(case solve public_matrices restart killed_rank)
    add_test(NAME whole_jobs.${case}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/whole_jobs ${case} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${most_ranks})
    set_tests_properties(whole_jobs.${case} PROPERTIES LABELS mpi PROCESSORS ${most_ranks} TIMEOUT 120
      ENVIRONMENT "MPIEXEC=${MPIEXEC_EXECUTABLE};FERRY_DEVICES=host" SKIP_REGULAR_EXPRESSION "^Skipped")
  endforeach()
endif()
