#include <omp.h>

#include "opencl/npb/apps/solvers/solver.hpp"

namespace wattbench::npb::apps {
namespace {

class HostSolver : public Solver {
 public:
  explicit HostSolver(Grid shape)
      : grid(shape),
        fields{zero_field(grid), zero_field(grid), zero_field(grid)},
        square_sums_(static_cast<std::size_t>(grid.n) * static_cast<std::size_t>(row_stride(grid))) {}

  void start_from(Field state) override {
    start_ = std::move(state);
    reset();
  }

  void reset() final { copy(start_, fields.u); }

  Field state() final {
    Field state = zero_field(grid);
    copy(fields.u, state);
    return state;
  }

  void evaluate_residual() final {
#pragma omp parallel for schedule(static)
    for (int k = 1; k <= grid.n - 2; ++k) {
      evaluate_residual_at_k(grid, fields, k);
    }
  }

  void keep_residual_as_forcing() final { copy(fields.w, fields.forcing); }

  Components residual_norms() final {
#pragma omp parallel for schedule(static)
    for (int part = 0; part < grid.n; ++part) {
      for (int position = 0; position < row_stride(grid); ++position) {
        sum_squares_at(grid, fields.w.data(), square_sums_.data(), part, position);
      }
    }
    return norms_from_squares(grid, square_sums_);
  }

 protected:
  Grid grid;
  HostFields fields;

 private:
  Field start_;
  HostArray<double> square_sums_;
};

/// Solves BT or SP. A plane stays in its core's cache from its residual until its solve along y.
class HostLineSolver final : public HostSolver {
 public:
  HostLineSolver(Method method, Grid shape)
      : HostSolver(shape),
        method_(method),
        doubles_per_thread_(static_cast<std::size_t>(grid.n - 2) * equation_doubles(method) * aligned_cells),
        equations_(doubles_per_thread_ * static_cast<std::size_t>(omp_get_max_threads())) {}

  void step() override {
#pragma omp parallel
    {
      double* const equations =
          &equations_[doubles_per_thread_ * static_cast<std::size_t>(omp_get_thread_num())];
#pragma omp for schedule(static)
      for (int k = 1; k <= grid.n - 2; ++k) {
        evaluate_residual_at_k(grid, fields, k);
        solve_lines_of_plane(method_, grid, x_axis, fields, k, equations);
        solve_lines_of_plane(method_, grid, y_axis, fields, k, equations);
      }
#pragma omp for schedule(static) nowait
      for (int j = 1; j <= grid.n - 2; ++j) {
        solve_lines_of_plane(method_, grid, z_axis, fields, j, equations);
      }
    }
  }

 private:
  Method method_;
  std::size_t doubles_per_thread_;
  HostArray<double> equations_;
};

/// Solves LU, in a pipeline of slabs.
class HostSweepSolver final : public HostSolver {
 public:
  HostSweepSolver(Grid shape, const Tuning& tuning)
      : HostSolver(shape),
        pipeline_{.slabs = std::min(omp_get_max_threads(), grid.n - 2),
                  .runs_per_stage = static_cast<int>(tuning.power_of_two("stage_runs", 4, 1, 64))},
        new_u_(zero_field(grid)) {}

  void start_from(Field state) override {
    copy(state, new_u_);
    HostSolver::start_from(std::move(state));
  }

  void step() override {
#pragma omp parallel
    for (const int sense : {1, -1}) {
      for (int stage = 0; stage < stage_count(grid, pipeline_); ++stage) {
#pragma omp for schedule(static)
        for (int position = 0; position < pipeline_.slabs; ++position) {
          // Each thread works on the same part of the cube in both directions.
          sweep_one_slab(grid, sense, fields, new_u_, pipeline_, stage,
                         sense > 0 ? position : pipeline_.slabs - 1 - position);
        }
      }
    }
    std::swap(fields.u, new_u_);
    evaluate_residual();
  }

 private:
  Pipeline pipeline_;
  Field new_u_;
};

}  // namespace

std::unique_ptr<Solver> make_host_solver(Method method, Grid grid, const Setup& setup) {
  if (method == Method::lu) {
    return std::make_unique<HostSweepSolver>(grid, setup.tuning);
  }
  return std::make_unique<HostLineSolver>(method, grid);
}

}  // namespace wattbench::npb::apps
