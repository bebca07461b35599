add_layer(analysis USES domain PRIVATE Boost::headers Eigen3::Eigen)
