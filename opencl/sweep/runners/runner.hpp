#pragma once

#include <memory>

#include "base/text/time.hpp"
#include "opencl/sweep/runners/topology.hpp"
#include "opencl/sweep/runners/values.hpp"

namespace wattbench::sweep {

struct Placement {
  /// Hardware threads, or a device's compute units.
  std::size_t cores = 1;
  bool is_cpu = true;
  /// The driver lacks the fission that was asked for.
  bool is_pinned_instead = false;
};

/// A kernel with its arguments, ready to run on one back end.
class Runner {
 public:
  virtual ~Runner() = default;

  /// Does the work once, to its end. Returns the part of that time which went on transfers.
  virtual Nanoseconds execute() = 0;
  /// With the result of one execution on the initial values.
  virtual const std::vector<Values>& outcome() = 0;
  [[nodiscard]] virtual Placement placement() const = 0;
};

// Both throw InputError for a point that cannot run.
std::unique_ptr<Runner> make_host_runner(const Description& kernel, const Shape& shape,
                                         const Request& request, const Topology& topology);
std::unique_ptr<Runner> make_device_runner(const Description& kernel, const Shape& shape,
                                           const Request& request, const Topology& topology);

}  // namespace wattbench::sweep
