add_layer(machine USES domain PRIVATE PkgConfig::libsystemd ${CMAKE_DL_LIBS})
