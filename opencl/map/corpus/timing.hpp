#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text/time.hpp"
#include "opencl/runtime/processor_name.hpp"

namespace wattbench::corpus {

constexpr Nanoseconds usual_limit = 30s;

/// What `wattbench-load corpus` is to do.
struct Order {
  ProcessorName processor;
  std::vector<std::string> own_kernels;
  /// One launch to time, as a task that marks its region. Empty to take their names from standard input.
  std::string launch;
  /// For building and setting up one launch, and again for timing it.
  Nanoseconds limit = usual_limit;
};

/// Of one execution. The metric `seconds` is the mean, which one stall can double.
constexpr std::string_view median_metric = "median_seconds";

/// Drivers and kernels may print too, so an answer is the rest of a line that starts with this. The first
/// says that the processor is open, and each later one has a launch's repeats, mean seconds and median
/// seconds.
constexpr std::string_view answer_start = "\nwattbench-corpus:";

/// Ends at the first launch that fails, since that may have spoilt the context.
void time_launches(const Order& order);

}  // namespace wattbench::corpus
