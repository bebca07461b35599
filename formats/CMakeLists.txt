add_layer(formats USES decoders PRIVATE ${CSV_LIBRARY})
