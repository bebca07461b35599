# The NAS Parallel Benchmarks, which are part of wattbench-load.
find_sources(kernels *.cl)
foreach(file ${kernels})
  cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
  embed_text(${file})
endforeach()

find_sources(sources *.cpp)
add_library(npb STATIC ${sources})
target_link_libraries(npb PUBLIC core PRIVATE opencl-kernels OpenMP::OpenMP_CXX)
# Wide vectors pass only between functions that are inlined, so their calling convention does not matter.
# ThreadSanitizer cannot see OpenMP's barriers.
target_compile_options(npb PRIVATE -O3 -ffp-contract=fast -fno-math-errno -fno-trapping-math -Wno-psabi
  -fno-sanitize=thread)
# How much is inlined depends on the size of the unit, and no kernel's speed should depend on its neighbours.
set_target_properties(npb PROPERTIES UNITY_BUILD OFF)
