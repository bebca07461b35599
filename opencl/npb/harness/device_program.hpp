#pragma once

#include "opencl/npb/harness/benchmark.hpp"
#include "opencl/runtime/session.hpp"

// What the five kernels' OpenCL back ends share.
namespace wattbench::npb {

/// Builds the sources in order after common.cl, for groups of this many items.
DeviceProgram build_kernels(Session& session, std::initializer_list<const char*> sources, std::size_t group,
                            Definitions definitions);

/// The items in a group: one in the CPU variant, where each item is a long loop, and else the tunable `name`.
std::size_t group_size(const Setup& setup, const Session& session, const std::string& name, int tuned);

/// What a GPU variant's group may use. The same on a CPU as on most GPUs, so that both run the same kernels.
std::size_t usable_local_bytes(const Session& session);

}  // namespace wattbench::npb
