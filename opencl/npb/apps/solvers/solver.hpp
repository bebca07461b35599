#pragma once

#include <memory>

#include "opencl/npb/apps/problem.hpp"

namespace wattbench::npb::apps {

/// Holds the fields of one application on one back end: the state u, the forcing, and the residual w. A step
/// turns w into the change in u. All the fields start as zero.
class Solver {
 public:
  virtual ~Solver() = default;

  /// Sets the state, and keeps it for `reset`.
  virtual void start_from(Field state) = 0;
  virtual void reset() = 0;
  virtual Field state() = 0;

  virtual void evaluate_residual() = 0;
  virtual void keep_residual_as_forcing() = 0;
  /// Returns the norms of the residual that was evaluated last.
  virtual Components residual_norms() = 0;

  /// BT and SP evaluate the residual and then solve. LU solves, and then evaluates the next residual.
  virtual void step() = 0;
};

std::unique_ptr<Solver> make_host_solver(Method method, Grid grid, const Setup& setup);
std::unique_ptr<Solver> make_device_solver(Method method, Grid grid, const Setup& setup, Session& session);

// host_kernels.cpp compiles the kernels in common/ for this processor's vectors. Each call below is one
// thread's work on one plane or slab.

struct HostFields {
  Field u;
  Field forcing;
  Field w;
};

void evaluate_residual_at_k(Grid grid, HostFields& fields, int k);

/// Solves one plane of BT or SP. `equations` must have room for as many lines as a vector has lanes.
void solve_lines_of_plane(Method method, Grid grid, int axis, HostFields& fields, int plane,
                          double* equations);

/// Runs one stage of one of LU's sweeps on one slab.
void sweep_one_slab(Grid grid, int sense, HostFields& fields, Field& new_u, Pipeline pipeline, int stage,
                    int slab);

}  // namespace wattbench::npb::apps
