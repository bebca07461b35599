# The options that several commands share, including those of the OpenCL tools.
add_layer(cli-options USES client report)
