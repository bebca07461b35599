add_library(analysis STATIC
  alignment.cpp analysis.cpp causes.cpp clamp_checks.cpp comparison.cpp cpu_share.cpp curves.cpp delay.cpp drift.cpp
  least_squares.cpp load_levels.cpp observations.cpp phase_scan.cpp phase_timing.cpp prediction.cpp profile.cpp
  settling.cpp statistics.cpp superposition.cpp symptoms.cpp timing_fit.cpp verdict.cpp warm_up.cpp warnings.cpp)
target_link_libraries(analysis PUBLIC core PRIVATE Boost::headers Eigen3::Eigen)
