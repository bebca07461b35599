# `wattbench` reads the descriptions too, so they link no OpenCL or OpenMP.
foreach(kernel integrate matmul stream)
  embed_text(workloads/sweep/${kernel}.cl)
endforeach()
add_library(sweep-description STATIC built_in.cpp description.cpp formula.cpp request.cpp)
target_link_libraries(sweep-description PUBLIC core)
target_link_libraries(workloads PUBLIC sweep-description)

add_library(sweep STATIC checks.cpp device_kernel.cpp device_runner.cpp fission.cpp host_runner.cpp point.cpp
  topology.cpp values.cpp)
target_link_libraries(sweep PUBLIC sweep-description PRIVATE npb opencl-kernels OpenMP::OpenMP_CXX PkgConfig::hwloc)
# Wide vectors pass only between functions that are inlined. ThreadSanitizer cannot see OpenMP's barriers.
set_source_files_properties(host_runner.cpp topology.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-ffp-contract=fast;-Wno-psabi;-fno-sanitize=thread")
