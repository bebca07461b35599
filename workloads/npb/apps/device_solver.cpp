#include <fmt/core.h>

#include "workloads/npb/apps/device_source.hpp"
#include "workloads/npb/apps/flow.hpp"
#include "workloads/npb/apps/solver.hpp"
#include "workloads/npb/vectors.hpp"
#include "workloads/opencl/session.hpp"

namespace wattbench::npb::apps {
namespace {

/// The sizes of a launch.
struct Shape {
  Extent items;
  Extent group;
};

/// How an application is laid over a device.
struct Plan {
  Definitions definitions;
  Shape residual;
  /// The solves of BT and SP, or LU's sweeps.
  Shape solve;
  /// How many lines BT or SP solves at once.
  std::size_t lines = 0;
  /// How many launches one of LU's sweeps takes.
  int stages = 0;
};

std::size_t inner_points(Grid grid) { return static_cast<std::size_t>(grid.n - 2); }
std::size_t parts_of(std::size_t whole, std::size_t part) { return (whole + part - 1) / part; }

std::size_t tuned_size(const Setup& setup, const std::string& name, int tuned, int least, std::size_t most) {
  return static_cast<std::size_t>(setup.tuning.power_of_two(name, tuned, least, static_cast<int>(most)));
}

void define(Plan& plan, const std::string& macro, std::size_t value) {
  plan.definitions[macro] = static_cast<std::int64_t>(value);
}

Plan plan_for_cpu(Method method, Grid grid, const Setup& setup, const DeviceLimits& device) {
  // A CPU device is this machine's own processor.
  int widest = 0;
  on_widest_vectors([&](auto lanes) { widest = lanes; });
  const std::size_t lanes = tuned_size(setup, "lanes", widest, 1, aligned_cells);
  const std::size_t inner = inner_points(grid);
  Plan plan{.residual = {.items = {inner}}, .solve = {.items = {inner}}, .lines = inner * lanes};
  define(plan, "LANES", lanes);
  if (method == Method::lu) {
    const Pipeline pipeline{.slabs = static_cast<int>(std::min(device.compute_units, inner)),
                            .runs_per_stage = setup.tuning.power_of_two("stage_runs", 8, 1, 64)};
    plan.definitions["RUNS_PER_STAGE"] = pipeline.runs_per_stage;
    plan.solve.items = {static_cast<std::size_t>(pipeline.slabs)};
    plan.stages = stage_count(grid, pipeline);
  }
  return plan;
}

void plan_gpu_lines(Plan& plan, Grid grid, const Setup& setup, const DeviceLimits& device) {
  const std::size_t group =
      tuned_size(setup, "group_lines", 32, aligned_cells, std::min<std::size_t>(device.largest_group, 64));
  define(plan, "GROUP_LINES", group);
  define(plan, "TILE_POINTS", tuned_size(setup, "tile_points", aligned_cells, 2, aligned_cells));
  plan.lines = parts_of(inner_points(grid) * inner_points(grid), group) * group;
  plan.solve = {.items = {plan.lines}, .group = {group}};
}

void plan_gpu_sweeps(Plan& plan, Grid grid, const Setup& setup, const DeviceLimits& device) {
  const std::size_t largest_group = std::min<std::size_t>(device.largest_group, 512);
  const std::size_t tile_j = tuned_size(setup, "tile_j", 16, 2, largest_group / 2);
  const std::size_t tile_k = tuned_size(setup, "tile_k", 16, 2, largest_group / tile_j);
  const std::size_t stage_fronts = tuned_size(setup, "stage_fronts", 16, 1, 512);
  define(plan, "TILE_J", tile_j);
  define(plan, "TILE_K", tile_k);
  define(plan, "STAGE_FRONTS", stage_fronts);
  const std::size_t groups_j = parts_of(inner_points(grid), tile_j - 1);
  const std::size_t groups_k = parts_of(inner_points(grid), tile_k - 1);
  const std::size_t fronts = axes * inner_points(grid) - 2;
  plan.solve = {.items = {groups_j * tile_j, groups_k * tile_k}, .group = {tile_j, tile_k}};
  plan.stages = static_cast<int>(parts_of(fronts, stage_fronts) + groups_j + groups_k - 2);
}

Plan plan_for_gpu(Method method, Grid grid, const Setup& setup, const DeviceLimits& device) {
  const std::size_t inner = inner_points(grid);
  Extent group;
  group.x = tuned_size(setup, "group_cells", 32, 1, device.largest_group);
  group.y = tuned_size(setup, "group_rows", 4, 1, device.largest_group / group.x);
  group.z = tuned_size(setup, "group_planes", 2, 1, device.largest_group / group.x / group.y);
  Plan plan{.definitions = {{"LANES", 1}},
            .residual = {.items = {inner, inner, grid.skewed ? inner + 2 : inner}, .group = group}};
  if (method == Method::lu) {
    plan_gpu_sweeps(plan, grid, setup, device);
  } else {
    plan_gpu_lines(plan, grid, setup, device);
  }
  return plan;
}

class DeviceSolver final : public Solver {
 public:
  DeviceSolver(Method method, Grid grid, Variant variant, Plan plan, Session& session)
      : is_lu_(method == Method::lu),
        grid_(grid),
        plan_(std::move(plan)),
        session_(session),
        square_sums_(static_cast<std::size_t>(grid.n) * static_cast<std::size_t>(row_stride(grid))) {
    const std::size_t field_bytes = static_cast<std::size_t>(field_size(grid)) * sizeof(double);
    workspace_ = session.allocate(is_lu_ ? field_bytes
                                         : plan_.lines * equation_doubles(method, grid) * sizeof(double));
    for (DeviceBuffer* field : {&start_, &u_, &forcing_, &w_}) {
      *field = session.allocate(field_bytes);
    }
    device_square_sums_ = session.allocate(square_sums_.size() * sizeof(double));

    const DeviceProgram program = session.build(
        device_source(method, variant), plan_.definitions,
        fmt::format("-DGRID_SIDE={} -DGRID_SKEWED={} -DTIME_STEP={:.17e}", grid.n, grid.skewed, grid.dt));
    residual_ = program.kernel("residual");
    sum_squares_ = program.kernel("sum_squares");
    for (const char* name :
         is_lu_ ? std::vector{"sweep_up", "sweep_down"} : std::vector{"solve_x", "solve_y", "solve_z"}) {
      solves_.push_back(program.kernel(name));
    }
  }

  void start_from(Field state) override {
    session_.write(start_, state);
    reset();
    if (is_lu_) {
      session_.copy(start_, workspace_);
    }
  }

  void reset() override { session_.copy(start_, u_); }

  Field state() override {
    Field state = zero_field(grid_);
    session_.read(u_, state);
    return state;
  }

  void evaluate_residual() override { launch(residual_.with(u_, forcing_, w_), plan_.residual); }
  void keep_residual_as_forcing() override { session_.copy(w_, forcing_); }

  Components residual_norms() override {
    launch(sum_squares_.with(w_, device_square_sums_),
           {.items = {static_cast<std::size_t>(row_stride(grid_)), static_cast<std::size_t>(grid_.n)},
            .group = {plan_.residual.group.x}});
    session_.read(device_square_sums_, square_sums_);
    return norms_from_squares(grid_, square_sums_);
  }

  void step() override {
    if (is_lu_) {
      sweep();
      evaluate_residual();
      return;
    }
    evaluate_residual();
    for (DeviceKernel& solve : solves_) {
      launch(solve.with(u_, w_, workspace_), plan_.solve);
    }
  }

 private:
  void launch(const DeviceKernel& kernel, const Shape& shape) {
    session_.launch(kernel, shape.items, shape.group);
  }

  void sweep() {
    constexpr unsigned stage_argument = 3;
    for (DeviceKernel& kernel : solves_) {
      kernel.with(u_, w_, workspace_);
      for (int stage = 0; stage < plan_.stages; ++stage) {
        kernel.set(stage_argument, stage);
        launch(kernel, plan_.solve);
      }
    }
    std::swap(u_, workspace_);
  }

  bool is_lu_;
  Grid grid_;
  Plan plan_;
  Session& session_;
  std::vector<double> square_sums_;
  DeviceBuffer start_, u_, forcing_, w_, device_square_sums_;
  /// The equations of BT or SP, or LU's new state.
  DeviceBuffer workspace_;
  DeviceKernel residual_, sum_squares_;
  std::vector<DeviceKernel> solves_;
};

}  // namespace

std::unique_ptr<Solver> make_device_solver(Method method, Grid grid, const Setup& setup, Session& session) {
  const auto plan_for = setup.variant == Variant::gpu ? plan_for_gpu : plan_for_cpu;
  return std::make_unique<DeviceSolver>(method, grid, setup.variant,
                                        plan_for(method, grid, setup, session.limits()), session);
}

}  // namespace wattbench::npb::apps
