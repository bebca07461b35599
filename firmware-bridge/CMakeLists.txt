add_library(firmware-bridge STATIC
  broker.cpp mqtt_source.cpp serial_source.cpp source.cpp source_url.cpp
  decoders/oem_keys.cpp decoders/oem_line.cpp decoders/serial_decoder.cpp decoders/topic_grouper.cpp
  host/nvml.cpp host/nvml_source.cpp
  virtual/activity.cpp virtual/model.cpp virtual/outlet.cpp virtual/virtual_meter.cpp)
target_link_libraries(firmware-bridge
  PUBLIC core
  PRIVATE Boost::headers PkgConfig::libserialport ${PAHO_CPP_LIBRARY} ${PAHO_C_LIBRARY} ${CMAKE_DL_LIBS})
