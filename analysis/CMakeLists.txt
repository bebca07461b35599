find_sources(sources *.cpp)
add_library(analysis STATIC ${sources})
target_link_libraries(analysis PUBLIC core PRIVATE Boost::headers Eigen3::Eigen)
