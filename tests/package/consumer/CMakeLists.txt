# A user's project. ../run copies it out of the tree and builds it against each form in which Ferry is delivered.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(FERRY_URL)
  include(FetchContent)
  FetchContent_Declare(ferry GIT_REPOSITORY ${FERRY_URL} GIT_TAG main)
  FetchContent_MakeAvailable(ferry)
else()
  find_package(ferry 1.0 REQUIRED COMPONENTS blas ${MORE_COMPONENTS})
endif()

add_executable(kernels kernels_main.cpp)
target_link_libraries(kernels PRIVATE ferry::ferry)
ferry_kernel_sources(kernels kernels.cpp)

add_executable(cholesky cholesky.cpp)
target_link_libraries(cholesky PRIVATE ferry::blas)

if(TARGET ferry::dropin)
  find_package(BLAS REQUIRED)
  add_executable(product product.cpp)
  target_link_libraries(product PRIVATE ferry::dropin BLAS::BLAS)
endif()

if(TARGET ferry::cluster AND TARGET ferry::mpi)
  add_executable(messages messages.cpp)
  target_link_libraries(messages PRIVATE ferry::cluster ferry::mpi)
endif()
