add_subdirectory(decoders)
add_layer(firmware-bridge EXCEPT "decoders/|instruments/"
  USES decoders machine
  PRIVATE Boost::headers PkgConfig::libserialport ${PAHO_CPP_LIBRARY} ${PAHO_C_LIBRARY})
add_subdirectory(instruments)
