add_subdirectory(decoders)
add_layer(firmware-bridge EXCEPT decoders/
  USES decoders machine
  PRIVATE Boost::headers PkgConfig::libserialport ${PAHO_CPP_LIBRARY} ${PAHO_C_LIBRARY})
