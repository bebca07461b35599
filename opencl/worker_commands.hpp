#pragma once

#include "workloads/worker/worker_program.hpp"

namespace wattbench {

/// Adds the subcommands `devices`, `npb`, `sweep` and `corpus` to `wattbench-load`, and adds the GPU and NAS
/// kernels to its `run`.
void add_opencl_work(WorkerProgram& program);

}  // namespace wattbench
