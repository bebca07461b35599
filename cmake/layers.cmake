# The layering of docs/architecture.md is enforced here. The project's root is on no include path. A layer's headers
# are reached through a link in the build folder instead, and only targets that link the layer have that link on their
# path. An include that the layering forbids therefore does not compile.

# Creates the interface target NAME, which makes the headers under `folder` (named from the project's root) visible.
function(add_headers name folder)
  set(root ${PROJECT_BINARY_DIR}/layers/${name})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${root}/${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${root}/${folder} SYMBOLIC)
  add_library(${name} INTERFACE)
  target_include_directories(${name} INTERFACE ${root})
endfunction()

# Creates the static library NAME from the sources in the current folder and below.
#   USES     the layers that it may include, and that its users may therefore include too
#   PRIVATE  the libraries that only its source files need
#   EXCEPT   a regular expression for the start of the paths, from the current folder, that belong to other targets
function(add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "EXCEPT" "USES;PRIVATE")
  find_sources(sources *.cpp)
  if(layer_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "^(${layer_EXCEPT})")
  endif()
  cmake_path(RELATIVE_PATH CMAKE_CURRENT_SOURCE_DIR BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE folder)
  add_headers(${name}-headers ${folder})
  add_library(${name} STATIC ${sources})
  # Most of a compiler's time goes to the templates that a layer's files share, so the layer is compiled as one file.
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${WATTBENCH_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  # This lets the linker leave out the functions of that file that a program never calls.
  target_compile_options(${name} PRIVATE -ffunction-sections)
  target_link_libraries(${name} PUBLIC ${name}-headers ${layer_USES} PRIVATE ${layer_PRIVATE})
endfunction()
