# This program is optional. Clang's CMake package requires all of Clang's tools, so the parts are found by name.
set(WATTBENCH_LLVM_ROOT /usr/lib/llvm-19 CACHE PATH "Where Clang and LLVM 19 are installed")
set(llvm ${WATTBENCH_LLVM_ROOT})
set(clang_resources ${llvm}/lib/clang/19)
set(libraries ${llvm}/lib/libclang-cpp.so ${llvm}/lib/libLLVM.so)
foreach(part ${libraries} ${llvm}/include/llvm/IR/Module.h ${llvm}/include/clang/CodeGen/CodeGenAction.h
        ${clang_resources}/include/opencl-c-base.h)
  if(NOT EXISTS ${part})
    message(WARNING "Leaving out wattbench-features, since there is no ${part}")
    return()
  endif()
endforeach()

find_sources(sources *.cpp)
add_executable(wattbench-features ${sources})
target_include_directories(wattbench-features SYSTEM PRIVATE ${llvm}/include)
target_link_libraries(wattbench-features PRIVATE kernel-launch opencl-descriptions ${libraries})
# LLVM's inline code must match its libraries, which have neither assertions nor sanitizers.
target_compile_definitions(wattbench-features PRIVATE NDEBUG CLANG_RESOURCES="${clang_resources}")
target_compile_options(wattbench-features PRIVATE -fno-sanitize=all -O1)
