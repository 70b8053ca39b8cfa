# Settings for everything that is built in Ferry's folders. None of them reaches a project that includes Ferry.
include(CheckLinkerFlag)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_UNITY_BUILD ${FERRY_UNITY_BUILD})

# The build tree has the layout of an installation and can be moved like one.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
if(NOT DEFINED CMAKE_INSTALL_RPATH_USE_LINK_PATH)
  set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)  # toolkits and cluster modules are rarely on the loader's path
endif()

if(FERRY_FAST_TOOLS)
  find_program(FERRY_CCACHE ccache)
  foreach(language C CXX CUDA)
    if(FERRY_CCACHE AND NOT CMAKE_${language}_COMPILER_LAUNCHER)
      set(CMAKE_${language}_COMPILER_LAUNCHER ${FERRY_CCACHE})
    endif()
  endforeach()
  check_linker_flag(CXX -fuse-ld=mold FERRY_MOLD_WORKS)
  if(FERRY_MOLD_WORKS)
    add_link_options($<$<LINK_LANGUAGE:C,CXX>:-fuse-ld=mold>)
  endif()
endif()

if(FERRY_SANITIZE)
  # One flag for each, since nvcc splits at commas.
  string(REPLACE "," ";" ferry_sanitizer_flags "${FERRY_SANITIZE}")
  list(TRANSFORM ferry_sanitizer_flags PREPEND -fsanitize=)
  foreach(flag ${ferry_sanitizer_flags} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=>${flag})
  endforeach()
  add_link_options("$<HOST_LINK:${ferry_sanitizer_flags}>")
endif()
