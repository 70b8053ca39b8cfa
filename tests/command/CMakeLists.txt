ferry_add_test(command
  SOURCES
    support/process.cpp support/reading.cpp support/systems.cpp
    input/accepted_forms_test.cpp input/numbers_test.cpp input/refusals_test.cpp input/right_hand_side_test.cpp
    dense/residual_test.cpp output/output_file_test.cpp
    command_line_test.cpp info_test.cpp mutated_input_test.cpp
  LIBRARIES ferry_command_parts)
add_dependencies(command_test ferry_command)
ferry_add_folders(sparse trace)

if(TARGET ferry::dropin AND NOT FERRY_SANITIZE)
  target_sources(command_test PRIVATE run_test.cpp)
endif()
if(TARGET ferry::blas)
  target_sources(command_test PRIVATE solve_devices_test.cpp solve_input_test.cpp solve_output_test.cpp)
  target_compile_definitions(command_test PRIVATE FERRY_DEFAULT_SHARED="${PROJECT_SOURCE_DIR}/../shared")
endif()
