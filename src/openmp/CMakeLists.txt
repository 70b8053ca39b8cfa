# A stub for each function of GCC's runtime. They are weak, so those that Ferry has take their place.
execute_process(COMMAND ${CMAKE_NM} --dynamic --defined-only ${FERRY_GOMP_LIBRARY} OUTPUT_VARIABLE listing
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " T (GOMP|GOACC|omp|acc)_[A-Za-z0-9_]+" symbols "${listing}")
list(REMOVE_DUPLICATES symbols)
list(FILTER symbols EXCLUDE REGEX PLUGIN)
list(TRANSFORM symbols REPLACE " T (.+)" "STUB(\\1)\n")
string(JOIN "" stubs ${symbols})
file(CONFIGURE OUTPUT stubs.c CONTENT [[
// NOLINTBEGIN
_Noreturn void ferry_refuse_symbol(const char* symbol);
#define STUB(name) __attribute__((weak, section("ferry_refusals"))) void name(void) { ferry_refuse_symbol(#name); }
@stubs@// NOLINTEND
]] @ONLY)

add_library(ferry_openmp SHARED
  children.cpp controls.cpp crew.cpp library_entries.cpp refusal.cpp region_entries.cpp stacks.cpp task.cpp
  task_entries.cpp team.cpp ${CMAKE_CURRENT_BINARY_DIR}/stubs.c)
ferry_own_target(ferry_openmp)
target_link_libraries(ferry_openmp PRIVATE ferry::ferry fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
# It is always preloaded.
target_compile_options(ferry_openmp PRIVATE -ftls-model=initial-exec -fno-semantic-interposition)
ferry_export_c(ferry_openmp GOMP_* GOACC_* omp_* acc_*)
