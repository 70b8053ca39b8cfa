# It is loaded into other people's programs, so it needs only the C library until a call is worth a device.
add_library(ferry_dropin SHARED cost_model.cpp dispatch.cpp entries.cpp foreign_call.cpp own_routine.cpp)
add_library(ferry::dropin ALIAS ferry_dropin)
ferry_own_target(ferry_dropin)
target_include_directories(ferry_dropin PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(ferry_dropin PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(ferry_dropin PROPERTIES CXX_VISIBILITY_PRESET hidden)
ferry_export_c(ferry_dropin cblas_* [sdcz]*_)
# Otherwise the linker drops the program's BLAS if the drop-in defines all that the program calls of it.
target_link_options(ferry_dropin INTERFACE LINKER:--no-as-needed)
if(NOT FERRY_SANITIZE)
  target_link_options(ferry_dropin PRIVATE -static-libstdc++ LINKER:--gc-sections)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  target_compile_options(ferry_dropin PRIVATE -fno-sanitize=function)  # it calls a BLAS without knowing its integers
endif()

ferry_add_module(blas_offload offload.cpp)
target_link_libraries(ferry_blas_offload_module PRIVATE ferry::blas)
add_dependencies(ferry_dropin ferry_modules)
