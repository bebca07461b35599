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

/// What the defaults depend on.
struct Setup {
  /// Each point then takes seconds, so there are fewer.
  bool is_metered = false;
  unsigned cores = 1;
  std::vector<OpenClDevice> devices;
};

/// The points that the options ask for, size by size. Throws InputError.
std::vector<Request> points_of(const std::string& kernel_name, const Description& kernel,
                               const SweepOptions& options, const Setup& setup);

/// Whether --on leaves any use for OpenCL's devices.
bool may_use_opencl(const SweepOptions& options);

}  // namespace wattbench::sweep
