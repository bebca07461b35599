#pragma once

#include "cli/options/command.hpp"
#include "opencl/sweep/description/description.hpp"
#include "workloads/loads/drivers/own_kernels.hpp"

namespace wattbench::sweep {

/// What the defaults depend on.
struct Setup {
  /// Each point then takes seconds, so there are fewer.
  bool is_metered = false;
  unsigned cores = 1;
  std::vector<OpenClDevice> devices;
};

/// The points that the options ask for, size by size. Throws InputError.
std::vector<Request> points_of(const std::string& kernel_name, const Description& kernel,
                               const Arguments& arguments, const Setup& setup);

/// Whether --on leaves any use for OpenCL's devices.
bool may_use_opencl(const Arguments& arguments);

}  // namespace wattbench::sweep
