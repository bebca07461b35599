add_subdirectory(api/messages)
# The route GET /v1/campaigns/ID/results answers with the JSON of `wattbench results --json`, which report writes.
add_layer(daemon EXCEPT "api/messages/|main.cpp" USES api-messages
  PRIVATE report Boost::headers spdlog::spdlog PkgConfig::libsystemd)

add_executable(wattbenchd main.cpp)
target_link_libraries(wattbenchd PRIVATE daemon CLI11::CLI11 spdlog::spdlog PkgConfig::libsystemd)
add_dependencies(wattbenchd wattbench-load wattbench-meter)

# The service links whole layers but uses only parts of them. The linker drops the rest, which would take up memory.
target_link_options(wattbenchd PRIVATE LINKER:--gc-sections)
