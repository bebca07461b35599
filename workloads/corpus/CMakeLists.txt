# `wattbench` lists the corpus and takes its features, so that half links no OpenCL.
find_sources(kernels *.cl)
foreach(file ${kernels})
  cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
  embed_text(${file})
endforeach()
add_library(corpus STATIC corpus.cpp generated.cpp launch.cpp nas.cpp)
target_link_libraries(corpus PUBLIC sweep-description)
target_link_libraries(workloads PUBLIC corpus)

add_library(corpus-timing STATIC timing.cpp)
target_link_libraries(corpus-timing PUBLIC corpus PRIVATE sweep opencl-kernels OpenMP::OpenMP_CXX)
