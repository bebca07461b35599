add_library(firmware-bridge STATIC
  clamps.cpp source.cpp source_url.cpp
  decoders/boards.cpp decoders/bridge_receiver.cpp decoders/capture.cpp decoders/frame_topic.cpp
  decoders/json_payload.cpp decoders/mqtt_decoder.cpp decoders/mqtt_node.cpp decoders/node_tables.cpp
  decoders/numbers_line.cpp decoders/oem_keys.cpp decoders/oem_line.cpp decoders/plugs.cpp
  decoders/serial_decoder.cpp decoders/topic_grouper.cpp
  host/battery_source.cpp host/hwmon_source.cpp host/nvml.cpp host/nvml_source.cpp host/polled_source.cpp
  host/rapl_source.cpp
  mqtt/broker.cpp mqtt/frame_buffer.cpp mqtt/mqtt_source.cpp mqtt/republisher.cpp
  serial/board_control.cpp serial/meter_search.cpp serial/port_list.cpp serial/serial_port.cpp
  serial/serial_source.cpp
  virtual/activity.cpp virtual/model.cpp virtual/outlet.cpp virtual/virtual_meter.cpp)
target_link_libraries(firmware-bridge
  PUBLIC core
  PRIVATE Boost::headers PkgConfig::libserialport ${PAHO_CPP_LIBRARY} ${PAHO_C_LIBRARY} ${CMAKE_DL_LIBS})
