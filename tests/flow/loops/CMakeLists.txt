add_library(ferry_test_loops STATIC modelled_grids.cpp random_loops.cpp)
ferry_kernel_sources(ferry_test_loops stencil_loop.cpp)
ferry_own_target(ferry_test_loops)
target_include_directories(ferry_test_loops PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(ferry_test_loops PUBLIC ferry_test_kernels fmt::fmt GTest::gmock)

ferry_add_test(flow_loops
  SOURCES bounds_test.cpp misuse_test.cpp random_loops_test.cpp sharing_test.cpp traffic_test.cpp tuning_test.cpp
  LIBRARIES ferry_test_loops)
set_source_files_properties(bounds_test.cpp PROPERTIES COMPILE_DEFINITIONS FERRY_BOUNDS_CHECK)
set_source_files_properties(modelled_grids.cpp PROPERTIES COMPILE_OPTIONS -O1)  # it models millions of cells

add_library(ferry_loop_mistakes OBJECT must_not_compile.cpp)
ferry_own_target(ferry_loop_mistakes)
target_link_libraries(ferry_loop_mistakes PRIVATE ferry::ferry)
ferry_expect_diagnostic(HALO_IN_RUN "a halo is for for_each")
ferry_expect_diagnostic(PERIODIC_BY_FLAGS "the numbers of the dimensions")
ferry_expect_diagnostic(VIEW_IN_LOOP "for each access a ferry::global_view")
ferry_expect_diagnostic(LOOP_PART_BY_VALUE "adds to by reference")
ferry_expect_diagnostic(CALLBACK_WITHOUT_BOX "callback takes a ferry::queue&, a ferry::box")
