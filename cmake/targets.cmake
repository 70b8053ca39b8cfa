# Functions for the CMakeLists.txt of each folder.

# Whatever depends on this target has the modules built, although it does not link them.
add_library(ferry_modules INTERFACE)

# Adds those of the given subfolders that have a CMakeLists.txt. One that is named after a part needs that part.
function(ferry_add_folders)
  foreach(folder IN LISTS ARGN)
    string(TOUPPER FERRY_HAS_${folder} has_part)
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt AND (${has_part} OR NOT DEFINED ${has_part}))
      add_subdirectory(${folder})
    endif()
  endforeach()
endfunction()

# Gives one of the project's own targets the private headers, the warnings and its path to the libraries.
function(ferry_own_target target)
  set_property(GLOBAL APPEND PROPERTY FERRY_OWN_TARGETS ${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  string(MAKE_C_IDENTIFIER ferry_module_${PROJECT_VERSION} entry)
  target_compile_definitions(${target} PRIVATE FERRY_MODULE_SYMBOL=${entry} FERRY_MODULE_SYMBOL_TEXT="${entry}")

  # The code that nvcc generates for the host does not pass the stricter warnings.
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wconversion>"
    "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-sign-conversion>"  # as in GCC
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
  if(FERRY_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE $<IF:$<COMPILE_LANGUAGE:CUDA>,-Werror=all-warnings,-Werror>)
  endif()

  get_target_property(type ${target} TYPE)
  if(type STREQUAL "EXECUTABLE")
    cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR} OUTPUT_VARIABLE path)
    _ferry_find_libraries_in(${target} "$ORIGIN/../lib" "$ORIGIN/${path}")
  elseif(type STREQUAL "SHARED_LIBRARY")
    _ferry_find_libraries_in(${target} "$ORIGIN" "$ORIGIN")
    set_target_properties(${target} PROPERTIES
      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} VISIBILITY_INLINES_HIDDEN ON)
  elseif(type STREQUAL "MODULE_LIBRARY")
    _ferry_find_libraries_in(${target} "$ORIGIN/.." "$ORIGIN/..")
  endif()
endfunction()

function(_ferry_find_libraries_in target when_built when_installed)
  set_property(TARGET ${target} APPEND PROPERTY BUILD_RPATH ${when_built})
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${when_installed})
endfunction()

# ferry_add_module(NAME FILES...) defines ferry_NAME_module, which the library loads at run time from the folder
# "ferry" beside it.
function(ferry_add_module name)
  set(target ferry_${name}_module)
  add_library(${target} MODULE ${ARGN})
  ferry_own_target(${target})
  ferry_export_c(${target} ferry_module_*)
  target_link_libraries(${target} PRIVATE ferry::ferry fmt::fmt)
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:ferry>/ferry)
  add_dependencies(ferry_modules ${target})
  if(FERRY_INSTALL)
    install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/ferry)
  endif()
endfunction()

# Sets RESULT to a file of that NAME which includes the given ones, for sources that CMake's unity build leaves alone.
function(ferry_join_sources result name)
  list(TRANSFORM ARGN REPLACE ".+" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\0\"  // NOLINT\n" OUTPUT_VARIABLE lines)
  string(JOIN "" text ${lines})
  file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/${name} CONTENT "${text}")
  set(${result} ${CMAKE_CURRENT_BINARY_DIR}/${name} PARENT_SCOPE)
endfunction()
