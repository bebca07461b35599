embed_text(tests/workloads/coexec/guest/kernels.cl)
find_sources(sources ${CMAKE_CURRENT_LIST_DIR}/guest/*.cpp)
add_executable(coexec-guest ${sources})
target_link_libraries(coexec-guest PRIVATE OpenCL::OpenCL Threads::Threads)
target_compile_options(coexec-guest PRIVATE -O0)

add_library(faulty-layer MODULE ${CMAKE_CURRENT_LIST_DIR}/faulty_layer.cpp)
target_include_directories(faulty-layer SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})

add_dependencies(wattbench-tests coexec-guest faulty-layer)
target_compile_definitions(wattbench-tests PRIVATE
  COEXEC_GUEST="$<TARGET_FILE:coexec-guest>" FAULTY_LAYER="$<TARGET_FILE:faulty-layer>")
