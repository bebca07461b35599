#include "opencl/npb/apps/solvers/device_plan.hpp"

#include <bit>

#include "base/text/error.hpp"
#include "opencl/npb/harness/vectors.hpp"

namespace wattbench::npb::apps {
namespace {

/// How many neighbouring doubles a GPU's local memory serves at once.
constexpr std::size_t banks = 16;

std::size_t inner_points(Grid grid) { return static_cast<std::size_t>(grid.n - 2); }
std::size_t parts_of(std::size_t whole, std::size_t part) { return (whole + part - 1) / part; }

std::size_t tuned_size(const Setup& setup, const std::string& name, int tuned, int least, std::size_t most) {
  return static_cast<std::size_t>(setup.tuning.power_of_two(name, tuned, least, static_cast<int>(most)));
}

void define(Plan& plan, const std::string& macro, std::size_t value) {
  plan.definitions[macro] = static_cast<std::int64_t>(value);
}

void require_local_doubles(const DeviceLimits& device, std::size_t doubles) {
  if (doubles * sizeof(double) > device.local_memory_bytes) {
    throw InputError(
        "too little local memory: a group needs {} bytes, and {} has {}; choose smaller groups with --tune",
        doubles * sizeof(double), device.name, device.local_memory_bytes);
  }
}

Plan plan_for_cpu(Method method, Grid grid, const Setup& setup, const DeviceLimits& device) {
  // A CPU device is this machine's own processor.
  int widest = 0;
  on_widest_vectors([&](auto lanes) { widest = lanes; });
  const std::size_t lanes = tuned_size(setup, "lanes", widest, 1, aligned_cells);
  const std::size_t inner = inner_points(grid);
  Plan plan{.residual = {.items = {inner}},
            .solve = {.items = {inner}},
            .workspace_doubles = inner * lanes * inner * equation_doubles(method)};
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

void plan_gpu_lines(Plan& plan, Method method, Grid grid, const Setup& setup, const DeviceLimits& device) {
  const std::size_t group =
      tuned_size(setup, "group_lines", 32, aligned_cells, std::min<std::size_t>(device.largest_group, 64));
  define(plan, "GROUP_LINES", group);
  define(plan, "BANKS", banks);
  const std::size_t segment = tuned_size(setup, "segment_points", method == Method::bt ? 4 : 8, 2,
                                         std::min<std::size_t>(group, banks));
  define(plan, "SEGMENT_POINTS", segment);
  require_local_doubles(device, segment * equation_doubles(method) * group + banks);
  const std::size_t inner = inner_points(grid);
  const std::size_t lines = parts_of(inner * parts_of(inner, brick_side) * brick_side, group) * group;
  const std::size_t restart_equations = method == Method::bt ? bt_reach : sp_reach;
  plan.workspace_doubles = lines * parts_of(inner, segment) * restart_equations * equation_doubles(method);
  plan.solve = {.items = {lines}, .group = {group}};
}

void plan_gpu_sweeps(Plan& plan, Grid grid, const Setup& setup, const DeviceLimits& device) {
  // A group has one more row and column than it owns, and a launch one more step than it has wavefronts.
  const std::size_t tile_j = tuned_size(setup, "tile_j", 16, 1, std::bit_floor(device.largest_group / 2 - 1));
  const std::size_t tile_k =
      tuned_size(setup, "tile_k", 16, 1, std::bit_floor(device.largest_group / (tile_j + 1) - 1));
  const std::size_t stage_steps = tuned_size(setup, "stage_steps", 16, 2, 512);
  require_local_doubles(device, (tile_j + 1) * (tile_k + 1) * 2 * components);
  define(plan, "TILE_J", tile_j);
  define(plan, "TILE_K", tile_k);
  define(plan, "STAGE_FRONTS", stage_steps - 1);
  const std::size_t groups_j = parts_of(inner_points(grid), tile_j);
  const std::size_t groups_k = parts_of(inner_points(grid), tile_k);
  const std::size_t fronts = axes * inner_points(grid) - 2;
  plan.solve = {.items = {groups_j * (tile_j + 1), groups_k * (tile_k + 1)},
                .group = {tile_j + 1, tile_k + 1}};
  plan.stages = static_cast<int>(parts_of(fronts, stage_steps - 1) + groups_j + groups_k - 2);
}

Plan plan_for_gpu(Method method, Grid grid, const Setup& setup, const DeviceLimits& device) {
  const std::size_t inner = inner_points(grid);
  Extent group;
  group.x = tuned_size(setup, "group_cells", grid.layout == bricked ? 4 : 32, 1, device.largest_group);
  group.y =
      tuned_size(setup, "group_rows", grid.layout == bricked ? 8 : 2, 1, device.largest_group / group.x);
  group.z = tuned_size(setup, "group_planes", grid.layout == bricked ? 4 : 2, 1,
                       device.largest_group / group.x / group.y);
  Plan plan{.definitions = {{"LANES", 1}},
            .residual = {.items = {inner, inner, grid.layout == skewed ? inner + 2 : inner}, .group = group}};
  if (method == Method::lu) {
    plan_gpu_sweeps(plan, grid, setup, device);
  } else {
    plan_gpu_lines(plan, method, grid, setup, device);
  }
  return plan;
}

}  // namespace

Plan plan_for(Method method, Grid grid, const Setup& setup, const DeviceLimits& device) {
  Plan plan = setup.variant == Variant::gpu ? plan_for_gpu(method, grid, setup, device)
                                            : plan_for_cpu(method, grid, setup, device);
  if (method == Method::lu) {
    plan.workspace_doubles = static_cast<std::size_t>(field_size(grid));
  }
  return plan;
}

}  // namespace wattbench::npb::apps
