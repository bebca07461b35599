add_layer(base
  USES fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE Boost::headers date::date-tz PkgConfig::libsystemd PkgConfig::libutf8proc PkgConfig::tomlplusplus)
target_compile_definitions(base PRIVATE BOOST_PROCESS_USE_STD_FS)
set_source_files_properties(config/build_options.cpp PROPERTIES COMPILE_DEFINITIONS ${OPENCL_DEFINITION})
