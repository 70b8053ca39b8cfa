# Random calls, which the tests of several ranks make too.
add_library(ferry_test_dense STATIC modelled_call.cpp)
ferry_own_target(ferry_test_dense)
target_include_directories(ferry_test_dense PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(ferry_test_dense PUBLIC ferry::blas fmt::fmt GTest::gmock)

ferry_add_test(blas SOURCES cholesky_test.cpp dense_test.cpp other_vendors_test.cpp placement_test.cpp
               LIBRARIES ferry_test_dense ferry_test_kernels ferry_host_blas TIMEOUT 600)
if(FERRY_HAS_CLBLAST AND NOT FERRY_SANITIZE)
  target_compile_definitions(blas_test PRIVATE FERRY_TEST_CLBLAST)
endif()
ferry_add_folders(rows)
