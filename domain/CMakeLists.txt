add_layer(domain USES base)
