add_layer(workloads EXCEPT "worker/|loads/preload/" USES machine PRIVATE Boost::headers)

# This library is preloaded into fio and iperf3, which have no sanitizer.
find_sources(sources loads/preload/*.cpp)
add_library(wattbench-pacing MODULE ${sources})
target_link_libraries(wattbench-pacing PRIVATE workloads-headers)
target_compile_options(wattbench-pacing PRIVATE -fno-sanitize=all)
target_link_options(wattbench-pacing PRIVATE -fno-sanitize=all)
set_target_properties(wattbench-pacing PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/wattbench)

add_subdirectory(worker)
