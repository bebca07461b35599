# Only wattbench-meter links these drivers, and so only it loads their libraries.
add_layer(instruments EXCEPT main.cpp USES firmware-bridge
  PRIVATE Boost::headers PkgConfig::libcurl PkgConfig::libmodbus PkgConfig::libtirpc PkgConfig::netsnmp PkgConfig::openssl)
set_source_files_properties(snmp/snmp_session.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(wattbench-meter main.cpp)
target_link_libraries(wattbench-meter PRIVATE instruments)
