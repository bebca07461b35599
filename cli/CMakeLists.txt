find_sources(sources *.cpp)
list(FILTER sources EXCLUDE REGEX "main\\.cpp$")
add_library(cli STATIC ${sources})
target_link_libraries(cli PUBLIC daemon PRIVATE PkgConfig::smartcols)
set_source_files_properties(coexec/launcher.cpp PROPERTIES
  COMPILE_DEFINITIONS WATTBENCH_LIBRARY_ARCHITECTURE="${CMAKE_LIBRARY_ARCHITECTURE}")
add_subdirectory(report)

add_executable(wattbench main.cpp)
target_link_libraries(wattbench PRIVATE cli CLI11::CLI11)
add_dependencies(wattbench wattbench-load wattbench-coexec)

add_executable(write-reference reference_main.cpp)
target_link_libraries(write-reference PRIVATE cli)
set_target_properties(write-reference PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT wattbench.1 wattbench.bash _wattbench
  COMMAND write-reference ${CMAKE_CURRENT_BINARY_DIR} DEPENDS write-reference
  COMMENT "Writing the manual page and completions")
add_custom_target(reference ALL DEPENDS wattbench.1 wattbench.bash _wattbench)
