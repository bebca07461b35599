file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "main\\.cpp$")
add_library(workloads STATIC ${sources})
target_link_libraries(workloads PUBLIC core PRIVATE Boost::headers)
target_compile_definitions(workloads PRIVATE BOOST_PROCESS_USE_STD_FS)

# This library is preloaded into fio and iperf3, which have no sanitizer.
find_sources(sources preload/*.cpp)
add_library(wattbench-pacing MODULE ${sources})
target_compile_options(wattbench-pacing PRIVATE -fno-sanitize=all)
target_link_options(wattbench-pacing PRIVATE -fno-sanitize=all)
set_target_properties(wattbench-pacing PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/wattbench)

find_sources(sources kernels/*.cpp)
add_library(cpu-kernels STATIC ${sources})
target_link_libraries(cpu-kernels PUBLIC core PRIVATE PkgConfig::hwloc)
target_compile_options(cpu-kernels PRIVATE -O3 -ffp-contract=fast)
set_target_properties(cpu-kernels PROPERTIES UNITY_BUILD OFF)
# No other thread sees its words, and checking each access would leave the load short of its rate.
set_source_files_properties(kernels/memory_kernel.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)

embed_text(workloads/opencl/loads.cl)
find_sources(sources opencl/*.cpp)
add_library(opencl-kernels STATIC ${sources})
target_link_libraries(opencl-kernels PUBLIC core PRIVATE OpenCL::OpenCL)

add_executable(wattbench-load load_main.cpp)
target_link_libraries(wattbench-load PRIVATE cpu-kernels opencl-kernels npb sweep corpus-timing CLI11::CLI11)

add_subdirectory(coexec)
add_subdirectory(npb)
add_subdirectory(sweep)
add_subdirectory(corpus)
if(WATTBENCH_FEATURES AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(features)
endif()
