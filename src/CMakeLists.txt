add_library(ferry SHARED)
add_library(ferry::ferry ALIAS ferry)
ferry_own_target(ferry)
target_compile_features(ferry PUBLIC cxx_std_20)
target_compile_definitions(ferry PRIVATE FERRY_VERSION="${PROJECT_VERSION}")
# Calls within the library need not go through its symbol table; a task's cost is mostly such calls.
target_compile_options(ferry PRIVATE -fno-semantic-interposition)
target_link_options(ferry PRIVATE LINKER:-Bsymbolic-functions)
target_include_directories(ferry PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(ferry PRIVATE fmt::fmt PkgConfig::hwloc Threads::Threads ${CMAKE_DL_LIBS})
# Building a program builds the modules that it may load.
target_link_libraries(ferry INTERFACE
  $<BUILD_INTERFACE:$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:ferry_modules>>)
if(FERRY_SANITIZE)
  target_link_options(ferry INTERFACE "$<HOST_LINK:${ferry_sanitizer_flags}>")
endif()

ferry_add_folders(core device backends array mpi flow cluster blas dropin c openmp command)
include(exports.cmake)
