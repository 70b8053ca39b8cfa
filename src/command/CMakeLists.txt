# Everything but the command line, so that tests can link it.
add_library(ferry_command_parts STATIC
  output/info_report.cpp output/output_file.cpp output/progress_line.cpp output/solve_report.cpp output/stream.cpp
  output/temporary_file.cpp
  info.cpp launch.cpp rank_census.cpp run.cpp)
ferry_own_target(ferry_command_parts)
target_link_libraries(ferry_command_parts PUBLIC ferry::ferry fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
target_link_libraries(ferry_command_parts PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(ferry_command_parts PRIVATE
  FERRY_LIBRARY_SUFFIX=".so.${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}")
if(TARGET ferry::mpi)
  target_link_libraries(ferry_command_parts PUBLIC ferry::cluster)
  target_compile_definitions(ferry_command_parts PRIVATE FERRY_COMMAND_HAS_MPI)
endif()
if(TARGET ferry_openmp)
  add_dependencies(ferry_command_parts ferry_openmp)
endif()
ferry_add_folders(input dense sparse trace)

if(TARGET ferry::blas)
  target_sources(ferry_command_parts PRIVATE problem.cpp solve.cpp)
  target_link_libraries(ferry_command_parts PUBLIC ferry::blas)
  add_dependencies(ferry_command_parts ferry_dropin)
else()
  target_sources(ferry_command_parts PRIVATE solve_unavailable.cpp)
endif()

add_executable(ferry_command main.cpp)
ferry_own_target(ferry_command)
target_link_libraries(ferry_command PRIVATE ferry_command_parts CLI11::CLI11)
set_target_properties(ferry_command PROPERTIES OUTPUT_NAME ferry)
