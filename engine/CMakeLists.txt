add_layer(engine USES analysis firmware-bridge formats store workloads PRIVATE Boost::headers)
