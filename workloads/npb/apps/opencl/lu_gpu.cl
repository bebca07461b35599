// LU's sweeps on a GPU. A work-item has one line along x, and a group of TILE_J x TILE_K of them crosses
// STAGE_FRONTS wavefronts in a launch, with barriers between them. A group works one launch behind those
// before it in j and in k, so no group waits for another.
//
// A point's pull on its three successors is worked out once, by its own work-item. The first row and column
// of a group, and its first wavefront, repeat points that earlier launches finished, only to get their pull.

typedef struct {
  double at[components][TILE_K][TILE_J];
} Pulls;

FUNCTION void put_pull(__local Pulls* pulls, Five pull) {
  UNROLLED for (int m = 0; m < components; ++m) {
    pulls->at[m][get_local_id(1)][get_local_id(0)] = pull.at[m];
  }
}

FUNCTION Five plus_pull_of(Five sum, __local const Pulls* pulls, int j, int k) {
  UNROLLED for (int m = 0; m < components; ++m) { sum.at[m] += pulls->at[m][k][j]; }
  return sum;
}

/// A point and what is stored there.
typedef struct {
  bool interior;
  int offset;
  Five state;
  Five w;
} Visit;

/// `front`, j and k count from the corner where the sweep starts. Outside the interior, nothing pulls.
FUNCTION Visit visit(Grid grid, int sense, SweepFields fields, int front, int j, int k, bool wanted) {
  const int i = front - j - k;
  const int top = grid.n - 1;
  const Index index = sense > 0 ? index_at(i, j, k) : index_at(top - i, top - j, top - k);
  Visit point = {wanted && is_interior(grid, index), offset_of(grid, index), five_times(1.0),
                 five_times(0.0)};
  if (point.interior) {
    point.state = load_five(grid, fields.u + point.offset, cells_of(1, 1));
    point.w = load_five(grid, fields.w + point.offset, cells_of(1, 1));
  }
  return point;
}

FUNCTION void sweep(int sense, SweepFields fields, int stage, __local Pulls* along_y,
                    __local Pulls* along_z) {
  const Grid grid = THE_GRID;
  const int local_j = (int)get_local_id(0);
  const int local_k = (int)get_local_id(1);
  const int corner_j = (int)get_group_id(0) * (TILE_J - 1);
  const int corner_k = (int)get_group_id(1) * (TILE_K - 1);
  const int j = corner_j + local_j;
  const int k = corner_k + local_k;
  const bool owns_line = local_j > 0 && local_k > 0;

  // The wavefronts, i + j + k, of this stage that meet the group's own points.
  const int stage_first = axes + (stage - (int)get_group_id(0) - (int)get_group_id(1)) * STAGE_FRONTS;
  const int first = max(stage_first, corner_j + corner_k + axes);
  const int last =
      min(stage_first + STAGE_FRONTS - 1, corner_j + TILE_J - 1 + corner_k + TILE_K - 1 + grid.n - 2);
  const int steps = first <= last ? last - first + 2 : 0;

  Five pull = five_times(0.0);
  Visit coming = visit(grid, sense, fields, first - 1, j, k, steps > 0);
  ROLLED for (int step = 0; step < steps; ++step) {
    const Visit point = coming;
    coming = visit(grid, sense, fields, first + step, j, k, step + 1 < steps);
    const Gas gas = gas_of(point.state);
    Five value = point.w;
    if (owns_line && step > 0 && point.interior) {
      pull = plus_pull_of(pull, along_y, local_j - 1, local_k);
      pull = plus_pull_of(pull, along_z, local_j, local_k - 1);
      value = relaxed(grid, sense, gas, value, pull);
      store_relaxed(grid, sense, fields, point.offset, cells_of(1, 1), point.state, value);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    put_pull(along_y, plus_pull(five_times(0.0), grid, sense, y_axis, gas, value));
    put_pull(along_z, plus_pull(five_times(0.0), grid, sense, z_axis, gas, value));
    pull = plus_pull(five_times(0.0), grid, sense, x_axis, gas, value);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

#define SWEEP_KERNEL __kernel __attribute__((reqd_work_group_size(TILE_J, TILE_K, 1))) void

SWEEP_KERNEL sweep_up(__global const double* restrict u, __global double* restrict w,
                      __global double* restrict new_u, int stage) {
  __local Pulls along_y;
  __local Pulls along_z;
  const SweepFields fields = {u, w, new_u};
  sweep(1, fields, stage, &along_y, &along_z);
}

SWEEP_KERNEL sweep_down(__global const double* restrict u, __global double* restrict w,
                        __global double* restrict new_u, int stage) {
  __local Pulls along_y;
  __local Pulls along_z;
  const SweepFields fields = {u, w, new_u};
  sweep(-1, fields, stage, &along_y, &along_z);
}
