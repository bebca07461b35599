# Lists the files that match, in this folder and below, so that a new file needs no line in a CMakeLists.txt.
function(find_sources variable)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# Compiles each folder of a target as one file, since most of a compiler's time goes to the headers that its files share.
# It covers the targets of `directory` and below, except those that have set UNITY_BUILD themselves, as the layers do.
function(compile_folders_together directory)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  foreach(target ${targets})
    get_property(has_chosen TARGET ${target} PROPERTY UNITY_BUILD SET)
    get_property(files TARGET ${target} PROPERTY SOURCES)
    list(FILTER files INCLUDE REGEX "\\.cpp$")
    list(LENGTH files count)
    if(has_chosen OR count LESS 2)
      continue()
    endif()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    foreach(file ${files})
      cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY ${directory})
      cmake_path(GET file PARENT_PATH folder)
      cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
      string(MAKE_C_IDENTIFIER ${folder} group)
      set_source_files_properties(${file} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
    endforeach()
  endforeach()

  get_directory_property(below DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(subdirectory ${below})
    compile_folders_together(${subdirectory})
  endforeach()
endfunction()

# Precompiles the headers that nearly every file includes, and any others in HEADERS, once for the target `owner`.
# The targets in USERS share the result, so they must be compiled with the same options as the owner.
function(precompile_common_headers owner)
  cmake_parse_arguments(PARSE_ARGV 1 shared "" "" "HEADERS;USERS")
  if(NOT WATTBENCH_UNITY)
    return()
  endif()
  target_precompile_headers(${owner} PRIVATE <algorithm> <chrono> <condition_variable> <filesystem> <fstream> <functional>
    <map> <memory> <mutex> <optional> <ranges> <set> <span> <thread> <variant> <vector> <fmt/format.h> <nlohmann/json.hpp>
    ${shared_HEADERS})
  foreach(target ${shared_USERS})
    target_precompile_headers(${target} REUSE_FROM ${owner})
  endforeach()
endfunction()
