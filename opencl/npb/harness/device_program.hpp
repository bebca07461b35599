#pragma once

#include "opencl/npb/harness/benchmark.hpp"
#include "opencl/runtime/session.hpp"

// Code shared by the OpenCL back ends of EP, IS, CG, MG and FT.
namespace wattbench::npb {

/// Builds common.cl followed by the files, whose paths start below npb/, for work-groups of `group` items.
DeviceProgram build_kernels(Session& session, std::initializer_list<const char*> files, std::size_t group,
                            Definitions definitions);

/// Returns the work-group size, which is the tunable constant `name`. The CPU variant always uses 1.
std::size_t group_size(const Setup& setup, const Session& session, const std::string& name,
                       std::size_t tuned);

/// Returns the local memory that a group may use. It is capped, so that CPUs and GPUs run the same kernels.
std::size_t usable_local_bytes(const Session& session);

}  // namespace wattbench::npb
