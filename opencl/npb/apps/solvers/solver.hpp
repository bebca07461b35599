#pragma once

#include <memory>

#include "opencl/npb/apps/problem.hpp"

namespace wattbench::npb::apps {

/// The fields of one application on one back end: the state u, the forcing, and the residual w, which a step
/// turns into the change in u. They start as zero.
class Solver {
 public:
  virtual ~Solver() = default;

  /// Sets the state, and keeps it for `reset`.
  virtual void start_from(Field state) = 0;
  virtual void reset() = 0;
  virtual Field state() = 0;

  virtual void evaluate_residual() = 0;
  virtual void keep_residual_as_forcing() = 0;
  /// Of the residual as last evaluated.
  virtual Components residual_norms() = 0;

  /// BT and SP evaluate the residual and then solve. LU solves, and then evaluates the next.
  virtual void step() = 0;
};

std::unique_ptr<Solver> make_host_solver(Method method, Grid grid, const Setup& setup);
std::unique_ptr<Solver> make_device_solver(Method method, Grid grid, const Setup& setup, Session& session);

}  // namespace wattbench::npb::apps
