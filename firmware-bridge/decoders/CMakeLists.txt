add_layer(decoders USES domain PRIVATE Boost::headers)
