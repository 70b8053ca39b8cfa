if(FERRY_HAS_CEREAL)
  ferry_add_mpi_test(mpi_cereal SOURCES cereal_test.cpp LIBRARIES ferry::mpi_cereal)
endif()
if(FERRY_HAS_KOKKOS)
  ferry_add_mpi_test(mpi_kokkos SOURCES kokkos_test.cpp LIBRARIES ferry::mpi_kokkos)
endif()

# The same cases with the CPU as Thrust's device, and on CUDA.
if(FERRY_HAS_THRUST)
  ferry_add_mpi_test(mpi_thrust SOURCES thrust_test.cpp LIBRARIES ferry::mpi_thrust)
  target_compile_definitions(mpi_thrust_test PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
  target_compile_options(mpi_thrust_test PRIVATE -fno-sanitize=null)  # Thrust takes &*begin() of empty vectors
endif()
if(FERRY_HAS_THRUST AND kernel_kind STREQUAL "CUDA")
  ferry_add_mpi_test(mpi_thrust_cuda SOURCES thrust_test.cu LIBRARIES ferry::mpi_thrust RANKS 2)
endif()
if(FERRY_HAS_SYCL)
  ferry_add_mpi_test(mpi_sycl SYCL_SOURCES sycl_test.cpp LIBRARIES ferry::mpi_sycl RANKS 2)
endif()
