add_library(analysis STATIC
  alignment.cpp analysis.cpp clamp_checks.cpp delay.cpp observations.cpp profile.cpp settling.cpp statistics.cpp
  superposition.cpp verdict.cpp warnings.cpp)
target_link_libraries(analysis PUBLIC core PRIVATE Boost::headers)
