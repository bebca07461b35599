# The messages of the control API, which the service and its clients share.
add_layer(api-messages USES engine)
