# ferry_add_fortran_program(NAME SOURCE [ARGUMENTS...]) builds bin/NAME with gfortran. The project does not enable the
# language, since only a test and an example are written in it.
function(ferry_add_fortran_program name source)
  find_program(FERRY_GFORTRAN gfortran REQUIRED)
  set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name})
  add_custom_command(OUTPUT ${program} DEPENDS ${source} VERBATIM COMMAND_EXPAND_LISTS
    COMMAND ${FERRY_GFORTRAN} -std=f2018 -Wall -Wextra -Wimplicit-interface $<$<BOOL:${FERRY_WARNINGS_AS_ERRORS}>:-Werror>
            ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${ARGN} -o ${program})
  add_custom_target(${name}_program ALL DEPENDS ${program})
endfunction()
