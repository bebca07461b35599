find_sources(sources *.cpp)
add_library(core STATIC ${sources})
target_link_libraries(core
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE Boost::headers PkgConfig::libutf8proc PkgConfig::tomlplusplus)
