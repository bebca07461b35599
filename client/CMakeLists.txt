add_layer(client USES api-messages engine PRIVATE Boost::headers)
