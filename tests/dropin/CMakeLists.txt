ferry_add_test(dropin
  SOURCES cost_model_test.cpp failure_test.cpp linked_test.cpp triangle_test.cpp
          ../../src/dropin/cost_model.cpp ../../src/dropin/foreign_call.cpp
  LIBRARIES ferry::dropin ferry_host_blas ${CMAKE_DL_LIBS})
set_target_properties(dropin_test PROPERTIES ENABLE_EXPORTS ON)
ferry_add_test(plug_ins SOURCES plug_in_test.cpp LIBRARIES ferry::dropin ${CMAKE_DL_LIBS})
target_include_directories(plug_ins_test SYSTEM PRIVATE ${openblas_INCLUDE_DIRS})
foreach(bits 32 64)
  add_library(plug_in_${bits} MODULE plug_in.cpp)
  ferry_own_target(plug_in_${bits})
  target_compile_definitions(plug_in_${bits} PRIVATE FERRY_TEST_INTEGER=std::int${bits}_t)
  foreach(program dropin_test plug_ins_test)
    target_compile_definitions(${program} PRIVATE FERRY_TEST_PLUG_IN_${bits}="$<TARGET_FILE_NAME:plug_in_${bits}>")
    add_dependencies(${program} plug_in_${bits})
  endforeach()
endforeach()

# A sanitized library cannot be loaded into programs that are not.
if(TARGET ferry_command AND NOT FERRY_SANITIZE)
  set(cases lapack packed python)
  foreach(letter s d c z)
    list(APPEND cases fortran/${letter} cblas/${letter})
  endforeach()
  if(FERRY_HAS_MPI AND NOT ferry_launcher_banner MATCHES "HYDRA")
    list(APPEND cases hpl)
  endif()
  foreach(case IN LISTS cases)
    string(REPLACE / ";" words ${case})
    add_test(NAME outside_clients.${case}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/outside_clients ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${words})
    set_tests_properties(outside_clients.${case} PROPERTIES TIMEOUT 240 ENVIRONMENT FERRY_DEVICES=emulated:0)
  endforeach()
endif()
