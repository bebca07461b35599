# Only wattbench-meter links these drivers, and so only it loads their libraries.
add_layer(instruments EXCEPT main.cpp USES firmware-bridge PRIVATE Boost::headers PkgConfig::libcurl PkgConfig::openssl)

add_executable(wattbench-meter main.cpp)
target_link_libraries(wattbench-meter PRIVATE instruments)
