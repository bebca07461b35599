add_library(core STATIC
  channel_choice.cpp condition.cpp dates.cpp endpoint.cpp identity.cpp process_stat.cpp quantity.cpp reading.cpp
  results_json.cpp setting.cpp setting_json.cpp setting_toml.cpp signals.cpp sysfs.cpp text.cpp time.cpp wait.cpp)
target_link_libraries(core
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE Boost::headers PkgConfig::tomlplusplus)
