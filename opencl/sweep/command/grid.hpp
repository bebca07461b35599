#pragma once

#include "cli/options/task_command.hpp"
#include "opencl/sweep/description/description.hpp"
#include "workloads/loads/drivers/own_kernels.hpp"

namespace wattbench::sweep {

struct SweepOptions : TaskOptions {
  std::vector<std::string> kernels;
  std::optional<Setting> global;
  std::optional<Setting> local;
  std::optional<Setting> cores;
  std::optional<Setting> on;
  std::optional<Setting> fission;
  std::optional<Precision> precision;
  bool is_resident = false;
};

/// The facts about this machine that the default points depend on.
struct Setup {
  /// With a meter each point takes seconds, so the defaults have fewer points.
  bool is_metered = false;
  unsigned cores = 1;
  std::vector<OpenClDevice> devices;
};

/// Returns the points that the options ask for, in order of size. Throws InputError.
std::vector<Request> points_of(const std::string& kernel_name, const Description& kernel,
                               const SweepOptions& options, const Setup& setup);

/// Returns false if --on excludes OpenCL, so that its devices need not be listed.
bool may_use_opencl(const SweepOptions& options);

}  // namespace wattbench::sweep
