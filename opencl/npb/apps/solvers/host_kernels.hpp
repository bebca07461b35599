#pragma once

#include "opencl/npb/apps/problem.hpp"

// The text in common/, for this processor's vectors. Each call is one thread's work on one plane or slab.
namespace wattbench::npb::apps {

struct HostFields {
  Field u;
  Field forcing;
  Field w;
};

void evaluate_residual_at_k(Grid grid, HostFields& fields, int k);

/// BT or SP. `equations` has room for those of a vector of lines.
void solve_lines_of_plane(Method method, Grid grid, int axis, HostFields& fields, int plane,
                          double* equations);

/// LU.
void sweep_one_slab(Grid grid, int sense, HostFields& fields, Field& new_u, Pipeline pipeline, int stage,
                    int slab);

}  // namespace wattbench::npb::apps
