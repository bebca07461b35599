add_subdirectory(api/messages)
add_layer(daemon EXCEPT "api/messages/|main.cpp" USES api-messages PRIVATE Boost::headers spdlog::spdlog PkgConfig::libsystemd)

add_executable(wattbenchd main.cpp)
target_link_libraries(wattbenchd PRIVATE daemon CLI11::CLI11 spdlog::spdlog PkgConfig::libsystemd)
add_dependencies(wattbenchd wattbench-load)
