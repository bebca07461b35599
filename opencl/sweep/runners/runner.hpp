#pragma once

#include <memory>

#include "base/text/time.hpp"
#include "opencl/sweep/runners/topology.hpp"
#include "opencl/sweep/runners/values.hpp"

namespace wattbench::sweep {

struct Placement {
  /// The number of hardware threads, or of a device's compute units.
  std::size_t cores = 1;
  bool is_cpu = true;
  /// Whether the process was pinned because the driver cannot partition the device as requested.
  bool is_pinned_instead = false;
};

/// A kernel with its arguments, ready to run on one back end.
class Runner {
 public:
  virtual ~Runner() = default;

  /// Runs the kernel once and waits for it. Returns the time that was spent on transfers.
  virtual Nanoseconds execute() = 0;
  /// Returns the arguments, with the result of one execution on the initial values.
  virtual const std::vector<Values>& outcome() = 0;
  [[nodiscard]] virtual Placement placement() const = 0;
};

// Both functions throw InputError for a point that cannot run.
std::unique_ptr<Runner> make_host_runner(const Description& kernel, const Shape& shape,
                                         const Request& request, const Topology& topology);
std::unique_ptr<Runner> make_device_runner(const Description& kernel, const Shape& shape,
                                           const Request& request, const Topology& topology);

/// Sets up, warms up, repeats the kernel inside a marked region, checks the result, and writes the metrics.
void run_point(const Request& request);

/// Writes metrics to the file that wattbench provides for a task, or else to standard output.
void give_metrics(const std::string& text);

}  // namespace wattbench::sweep
