# The layer lives in the user's process, so it links only the C++ library and shows only its two entry points.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

file(GLOB sources CONFIGURE_DEPENDS *.cpp source/*.cpp)
add_library(coexec STATIC ${sources})
target_link_libraries(coexec PUBLIC base-headers PRIVATE nlohmann_json::nlohmann_json)

find_sources(sources layer/*.cpp)
add_library(wattbench-coexec MODULE ${sources})
target_link_libraries(wattbench-coexec PRIVATE coexec Threads::Threads)
target_include_directories(wattbench-coexec SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
# Its threads outlive any dlclose.
target_link_options(wattbench-coexec PRIVATE LINKER:-z,nodelete LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/layer/exports.map)
set_target_properties(wattbench-coexec PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/wattbench)
