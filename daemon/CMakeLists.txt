# The engine, which wattbench and wattbenchd both host.
find_sources(sources campaign/*.cpp http/*.cpp recorder/*.cpp work/*.cpp)
add_library(daemon STATIC ${sources})
target_link_libraries(daemon
  PUBLIC analysis core firmware-bridge store workloads
  PRIVATE Boost::headers PkgConfig::libsystemd)

find_sources(sources service/*.cpp)
add_executable(wattbenchd main.cpp ${sources})
target_link_libraries(wattbenchd PRIVATE daemon CLI11::CLI11 spdlog::spdlog PkgConfig::libsystemd)
add_dependencies(wattbenchd wattbench-load)
