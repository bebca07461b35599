add_library(analysis STATIC
  alignment.cpp analysis.cpp delay.cpp observations.cpp profile.cpp settling.cpp statistics.cpp
  superposition.cpp verdict.cpp warnings.cpp)
target_link_libraries(analysis PUBLIC core PRIVATE Boost::headers)
