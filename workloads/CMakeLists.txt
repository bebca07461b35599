add_layer(workloads EXCEPT "worker/|loads/preload/|commands/main.cpp" USES machine PRIVATE Boost::headers)

add_executable(wattbench-keeper commands/main.cpp)
target_link_libraries(wattbench-keeper PRIVATE workloads)

# This library is preloaded into fio and iperf3, which have no sanitizer.
find_sources(sources loads/preload/*.cpp)
add_library(wattbench-pacing MODULE ${sources})
target_link_libraries(wattbench-pacing PRIVATE workloads-headers)
target_compile_options(wattbench-pacing PRIVATE -fno-sanitize=all)
target_link_options(wattbench-pacing PRIVATE -fno-sanitize=all)
set_target_properties(wattbench-pacing PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/wattbench)

add_subdirectory(worker)
