find_sources(sources *.cpp)
add_library(firmware-bridge STATIC ${sources})
target_link_libraries(firmware-bridge
  PUBLIC core
  PRIVATE Boost::headers PkgConfig::libserialport ${PAHO_CPP_LIBRARY} ${PAHO_C_LIBRARY} ${CMAKE_DL_LIBS})
