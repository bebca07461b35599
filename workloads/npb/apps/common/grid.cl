// Where a field keeps each point. Like all of this folder, it is compiled both as C++ and as OpenCL C.
//
// A field is n planes of n rows. A row holds its five components one after another, each a padded run of n
// cells. Padding is zero, and a spare row lies at each end, so a stencil or a vector may read past an edge.

enum { components = 5, axes = 3 };
enum { x_axis, y_axis, z_axis };
/// Cell 1 of a run, its first inside the cube, starts a cache line of this many.
enum { aligned_cells = 8 };
/// How many numbers stand for an eliminated equation.
enum { bt_equation_size = 30, sp_equation_size = 11 };

typedef struct {
  int n;
  /// Plain: cell i of row j of plane k. Skewed: cell j of row k of plane (i + j + k) mod n, which puts the
  /// points of one of LU's wavefronts side by side.
  bool skewed;
  double dt;
} Grid;

typedef struct {
  int along[axes];
} Index;

FUNCTION Index index_at(int i, int j, int k) {
  const Index index = {{i, j, k}};
  return index;
}

FUNCTION Index moved(Index index, int axis, int distance) {
  index.along[axis] += distance;
  return index;
}

FUNCTION bool is_inner(Grid grid, int coordinate) { return coordinate >= 1 && coordinate <= grid.n - 2; }

FUNCTION bool is_interior(Grid grid, Index index) {
  return is_inner(grid, index.along[x_axis]) && is_inner(grid, index.along[y_axis]) &&
         is_inner(grid, index.along[z_axis]);
}

FUNCTION int component_stride(Grid grid) {
  return ((grid.n - 2 + aligned_cells - 1) / aligned_cells + 1) * aligned_cells;
}

FUNCTION int row_stride(Grid grid) { return components * component_stride(grid); }

FUNCTION int field_size(Grid grid) { return (grid.n * grid.n + 2) * row_stride(grid); }

FUNCTION int cell_offset(Grid grid, int cell, int row, int plane) {
  return (plane * grid.n + row + 1) * row_stride(grid) + aligned_cells - 1 + cell;
}

/// Of the first component. One step outside the cube gives some other readable cell.
FUNCTION int offset_of(Grid grid, Index index) {
  const int i = index.along[x_axis];
  const int j = index.along[y_axis];
  const int k = index.along[z_axis];
  if (grid.skewed) {
    const int sum = i + j + k;
    const int once_wrapped = sum < grid.n ? sum : sum - grid.n;
    return cell_offset(grid, j, k, once_wrapped < grid.n ? once_wrapped : once_wrapped - grid.n);
  }
  return cell_offset(grid, i, j, k < 0 || k == grid.n ? 0 : k);
}

/// How a coordinate changes from one cell of a run to the next.
FUNCTION int change_per_cell(Grid grid, int axis) {
  if (grid.skewed) {
    return (axis == y_axis) - (axis == x_axis);
  }
  return axis == x_axis;
}

/// The interior points with one k, and one j (plain) or one i + j (skewed). They are neighbours in memory.
typedef struct {
  Index first;
  int length;
} Run;

FUNCTION int runs_per_k(Grid grid) { return grid.skewed ? 2 * (grid.n - 2) - 1 : grid.n - 2; }

FUNCTION Run run_at(Grid grid, int number, int k) {
  const int inner = grid.n - 2;
  Run run = {index_at(1, number + 1, k), inner};
  if (grid.skewed) {
    const int i = number < inner ? number + 1 : inner;
    run.first = index_at(i, number + 2 - i, k);
    run.length = 2 * i - 1 - number;
  }
  return run;
}

FUNCTION Index index_in(Grid grid, Run run, int cell) {
  const Index index = moved(run.first, x_axis, cell * change_per_cell(grid, x_axis));
  return moved(index, y_axis, cell * change_per_cell(grid, y_axis));
}

/// 1 / 2h and 1 / h^2.
FUNCTION double first_difference_weight(Grid grid) { return 0.5 * (grid.n - 1); }
FUNCTION double second_difference_weight(Grid grid) { return (grid.n - 1) * (grid.n - 1); }

/// How a CPU divides one of LU's sweeps.
typedef struct {
  int slabs;
  int runs_per_stage;
} Pipeline;

FUNCTION int stage_count(Grid grid, Pipeline pipeline) {
  return (runs_per_k(grid) - 1) / pipeline.runs_per_stage + pipeline.slabs;
}

/// Sums the squares at one place of each of a plane's rows, into a row for that plane.
FUNCTION void sum_squares_at(Grid grid, GLOBAL const double* field, GLOBAL double* sums, int plane,
                             int place) {
  double sum = 0.0;
  for (int row = 0; row < grid.n; ++row) {
    const double value = field[(plane * grid.n + row + 1) * row_stride(grid) + place];
    sum += value * value;
  }
  sums[plane * row_stride(grid) + place] = sum;
}
