add_layer(worker EXCEPT main.cpp USES machine PRIVATE PkgConfig::hwloc)
target_compile_options(worker PRIVATE -O3 -ffp-contract=fast)
set_target_properties(worker PROPERTIES UNITY_BUILD OFF)
# No other thread sees this kernel's memory, and checking each access would leave the load short of its rate.
set_source_files_properties(memory_kernel.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)

add_executable(wattbench-load main.cpp)
target_link_libraries(wattbench-load PRIVATE worker CLI11::CLI11)
