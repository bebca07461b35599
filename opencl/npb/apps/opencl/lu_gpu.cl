// LU's sweeps on a GPU. A work-item has one line along x. A group owns TILE_J x TILE_K lines, and crosses
// STAGE_FRONTS wavefronts in a launch, with barriers between them. It works one launch behind the groups
// before it in j and in k, so no group waits for another.
//
// Each work-item computes its point's pull on the three successors once. An extra first row and column of
// work-items, and an extra first wavefront, recompute the pull of points that earlier launches finished.

typedef struct {
  double at[components][TILE_K + 1][TILE_J + 1];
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

/// The points that a work-item visits in one launch. Coordinates count from the sweep's first corner.
typedef struct {
  int sense;
  int j;
  int k;
  bool is_inner;
  /// The first and the last wavefront, each numbered by i + j + k.
  int first;
  int last;
} Walk;

/// Leaves out the stage's wavefronts that miss the group's own points.
FUNCTION Walk walk_of(Grid grid, int sense, int stage) {
  const int corner_j = (int)get_group_id(0) * TILE_J;
  const int corner_k = (int)get_group_id(1) * TILE_K;
  const int first = axes + (stage - (int)get_group_id(0) - (int)get_group_id(1)) * STAGE_FRONTS;
  const int j = corner_j + (int)get_local_id(0);
  const int k = corner_k + (int)get_local_id(1);
  const Walk walk = {sense,
                     j,
                     k,
                     is_inner(grid, j) && is_inner(grid, k),
                     max(first, corner_j + corner_k + axes),
                     min(first + STAGE_FRONTS - 1, corner_j + TILE_J + corner_k + TILE_K + grid.n - 2)};
  return walk;
}

FUNCTION Index index_on(Grid grid, Walk walk, int front) {
  const int i = front - walk.j - walk.k;
  const int top = grid.n - 1;
  return walk.sense > 0 ? index_at(i, walk.j, walk.k) : index_at(top - i, top - walk.j, top - walk.k);
}

FUNCTION bool visits(Grid grid, Walk walk, int front) {
  const int i = front - walk.j - walk.k;
  return (front <= walk.last) & (i >= 1) & (i <= grid.n - 2) & walk.is_inner;
}

typedef struct {
  Five state;
  Five w;
} Point;

/// A work-item off the wavefront reads the boundary's corner, where w and therefore the pull are zero.
FUNCTION int offset_on(Grid grid, Walk walk, int front) {
  const int offset = offset_of(grid, index_on(grid, walk, front));
  return visits(grid, walk, front) ? offset : offset_of(grid, index_at(0, 0, 0));
}

FUNCTION Point point_on(Grid grid, SweepFields fields, Walk walk, int front) {
  const int offset = offset_on(grid, walk, front);
  const Point point = {load_five(grid, fields.u + offset, cells_of(1, 1)),
                       load_five(grid, fields.w + offset, cells_of(1, 1))};
  return point;
}

/// The falling sweep's values are needed again only where another group, or the next launch, repeats them.
FUNCTION void store_value(Grid grid, SweepFields fields, Walk walk, int front, Five state, Five value) {
  const int offset = offset_of(grid, index_on(grid, walk, front));
  if (walk.sense > 0 || front == walk.last || get_local_id(0) == TILE_J || get_local_id(1) == TILE_K) {
    store_five(grid, fields.w + offset, cells_of(1, 1), value);
  }
  if (walk.sense < 0) {
    store_five(grid, fields.new_u + offset, cells_of(1, 1), updated(state, value));
  }
}

FUNCTION void sweep(int sense, SweepFields fields, int stage, __local Pulls* along_y,
                    __local Pulls* along_z) {
  const Grid grid = THE_GRID;
  const Walk walk = walk_of(grid, sense, stage);
  const int local_j = (int)get_local_id(0);
  const int local_k = (int)get_local_id(1);
  Point coming = point_on(grid, fields, walk, walk.first - 1);
  Five pull = five_copies(0.0);
  ROLLED for (int front = walk.first - 1; front <= walk.last; ++front) {
    const Five state = coming.state;
    const Gas gas = gas_of(state);
    Five value = coming.w;
    // A read takes about one step. Issued before the division above, it would stall NVIDIA's code at once.
    coming = point_on(grid, fields, walk, front + 1);
    if (local_j > 0 && local_k > 0 && front >= walk.first && visits(grid, walk, front)) {
      pull = plus_pull_of(pull, along_y, local_j - 1, local_k);
      pull = plus_pull_of(pull, along_z, local_j, local_k - 1);
      value = relaxed(grid, sense, gas, value, pull);
      store_value(grid, fields, walk, front, state, value);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    put_pull(along_y, plus_pull(five_copies(0.0), grid, sense, y_axis, gas, value));
    put_pull(along_z, plus_pull(five_copies(0.0), grid, sense, z_axis, gas, value));
    pull = plus_pull(five_copies(0.0), grid, sense, x_axis, gas, value);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

#define SWEEP_KERNEL __kernel __attribute__((reqd_work_group_size(TILE_J + 1, TILE_K + 1, 1))) void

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
