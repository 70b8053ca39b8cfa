# What each library and module exports. All else is local to it, and so may change without breaking a program.

set(ferry_node_PUBLIC FERRY_${PROJECT_VERSION_MAJOR})
set(ferry_node_PRIVATE FERRY_PRIVATE_${PROJECT_VERSION})  # so parts of two releases refuse each other
set(ferry_node_TESTS FERRY_TESTS)

# ferry_export_c(TARGET PATTERNS...) exports only these C names, without versions.
function(ferry_export_c target)
  list(JOIN ARGN "; " patterns)
  _ferry_use_version_script(${target} "{ global: ${patterns}; local: *; };\n")
endfunction()

# ferry_export(TARGET PUBLIC|PRIVATE|TESTS SCOPE NAMES...) exports these functions, variables and classes of a C++
# scope. PUBLIC is for what the public headers declare, and PRIVATE for what Ferry's other files need.
# The scope C is for functions of that linkage.
function(ferry_export target node scope)
  get_target_property(has_script ${target} FERRY_HAS_EXPORTS)
  if(NOT has_script)
    set_property(TARGET ${target} PROPERTY FERRY_HAS_EXPORTS ON)
    set(script "")
    foreach(each PUBLIC PRIVATE TESTS)
      set(patterns "$<JOIN:$<TARGET_PROPERTY:${target},FERRY_${each}_EXPORTS>,$<SEMICOLON>\n>")
      set(c_names "$<TARGET_PROPERTY:${target},FERRY_${each}_C_NAMES>")
      string(APPEND script "$<$<BOOL:${patterns}>:${ferry_node_${each}} { global: $<$<BOOL:${c_names}>:${c_names};>\n"
                           "extern \"C++\" {\n${patterns};\n}; "
                           "$<$<STREQUAL:${each},PUBLIC>:local: *; >};\n>")
    endforeach()
    _ferry_use_version_script(${target} "${script}")
  endif()
  if(scope STREQUAL C)
    set_property(TARGET ${target} APPEND PROPERTY FERRY_${node}_C_NAMES ${ARGN})
    return()
  endif()
  foreach(name IN LISTS ARGN)
    # One pattern for a variable, and one for a function or the members of a class. Neither needs a match, and neither
    # takes a longer name.
    set(whole ${scope}::${name})
    string(REGEX REPLACE ".$" "[\\0]" variable ${whole})
    set_property(TARGET ${target} APPEND PROPERTY FERRY_${node}_EXPORTS ${variable} "${whole}[^a-z0-9_]*")
  endforeach()
endfunction()

# The sanitizers compare the addresses of type descriptions, and so need them all. They also leave their own undefined.
function(_ferry_use_version_script target text)
  if(NOT FERRY_SANITIZE)
    set(script ${PROJECT_BINARY_DIR}/exports/${target}.map)
    file(GENERATE OUTPUT ${script} CONTENT "${text}")
    # A symbol that another library does not export would otherwise show only when it is called.
    target_link_options(${target} PRIVATE LINKER:--version-script=${script} LINKER:--no-undefined)
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
  endif()
endfunction()
