add_library(ferry_c SHARED algebra.cpp boundary.cpp devices.cpp flows.cpp handles.cpp programs.cpp tasks.cpp)
add_library(ferry::c ALIAS ferry_c)
ferry_own_target(ferry_c)
target_include_directories(ferry_c PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(ferry_c PRIVATE ferry::blas fmt::fmt)
target_compile_options(ferry_c PRIVATE -fno-semantic-interposition)
ferry_export_c(ferry_c ferry_*)
add_dependencies(ferry_c ferry_modules)

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR} OUTPUT_VARIABLE headers)
configure_file(ferry.pc.in ${PROJECT_BINARY_DIR}/package/ferry.pc @ONLY)
