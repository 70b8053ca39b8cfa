# What `cmake --install` writes. Modules add themselves in ferry_add_module.
include(CMakePackageConfigHelpers)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ferry)

install(TARGETS ferry EXPORT ferry-targets)
foreach(component blas c dropin)
  if(TARGET ferry_${component})
    set_property(TARGET ferry_${component} PROPERTY EXPORT_NAME ${component})
    install(TARGETS ferry_${component} EXPORT ferry-targets)
  endif()
endforeach()
set_property(TARGET ferry_cluster PROPERTY EXPORT_NAME cluster)
# A file of its own, which the package reads only after it has found MPI.
if(TARGET ferry_mpi)
  set_property(TARGET ferry_mpi PROPERTY EXPORT_NAME mpi)
  install(TARGETS ferry_mpi EXPORT ferry-mpi-targets)
  install(TARGETS ferry_cluster EXPORT ferry-mpi-targets)
  install(EXPORT ferry-mpi-targets NAMESPACE ferry:: DESTINATION ${config_folder})
else()
  install(TARGETS ferry_cluster EXPORT ferry-targets)
endif()
if(TARGET ferry_c)
  install(FILES ${PROJECT_BINARY_DIR}/package/ferry.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()
if(TARGET ferry_openmp)
  install(TARGETS ferry_openmp)
endif()
if(TARGET ferry_command)
  install(TARGETS ferry_command)
endif()
install(DIRECTORY include/ferry TYPE INCLUDE)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/ferry)

get_property(kernel_backends GLOBAL PROPERTY FERRY_KERNEL_BACKENDS)
configure_file(cmake/ferry-config.cmake.in package/ferry-config.cmake @ONLY)
write_basic_package_version_file(package/ferry-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT ferry-targets NAMESPACE ferry:: DESTINATION ${config_folder})
install(FILES
  ${PROJECT_BINARY_DIR}/package/ferry-config.cmake ${PROJECT_BINARY_DIR}/package/ferry-config-version.cmake
  cmake/find-cuda.cmake cmake/find-hip.cmake cmake/find-sycl.cmake cmake/kernels.cmake cmake/mpi-adapters.cmake
  DESTINATION ${config_folder})
install(PROGRAMS cmake/swap-compiler DESTINATION ${config_folder})
