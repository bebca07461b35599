// Where a field keeps each point. Like all of this folder, it is compiled both as C++ and as OpenCL C.
//
// Padding is zero, and lies all round the cube, so a stencil or a vector may read past an edge.

enum { components = 5, axes = 3 };
enum { x_axis, y_axis, z_axis };
/// Cell 1 of a run, its first inside the cube, starts a cache line of this many.
enum { aligned_cells = 8 };
/// How many numbers stand for an eliminated equation, and how many points away an equation reaches.
enum { bt_equation_size = 30, bt_reach = 1, sp_equation_size = 11, sp_reach = 2 };

typedef enum {
  /// Cell i of row j of plane k. A row holds its five components one after another, each a padded run.
  plain,
  /// The same, but cell j of row k of plane (i + j + k) mod n, so that LU's wavefronts lie side by side.
  skewed,
  /// Each k is a plane of square bricks, each of which holds its five components one after another. A GPU
  /// then
  /// reads whole cache lines along any axis.
  bricked,
} Layout;
enum { brick_bits = 2, brick_side = 1 << brick_bits, brick_cells = brick_side << brick_bits };

typedef struct {
  int n;
  double dt;
  Layout layout;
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
  return grid.layout == bricked ? brick_cells
                                : ((grid.n - 2 + aligned_cells - 1) / aligned_cells + 1) * aligned_cells;
}

/// Coordinate 1 starts the second brick.
FUNCTION int brick_of(int coordinate) { return (coordinate + brick_side - 1) >> brick_bits; }
FUNCTION int place_in_brick(int coordinate) { return (coordinate + brick_side - 1) & (brick_side - 1); }

/// In bricks, a row is a row of bricks.
FUNCTION int row_stride(Grid grid) {
  return components * component_stride(grid) * (grid.layout == bricked ? brick_of(grid.n) + 1 : 1);
}

FUNCTION int row_count(Grid grid) {
  return grid.layout == bricked ? grid.n * (brick_of(grid.n) + 1) : grid.n * grid.n + 2;
}

FUNCTION int field_size(Grid grid) { return row_count(grid) * row_stride(grid); }

FUNCTION int cell_offset(Grid grid, int cell, int row, int plane) {
  if (grid.layout == bricked) {
    return (plane * (brick_of(grid.n) + 1) + brick_of(row)) * row_stride(grid) +
           brick_of(cell) * components * brick_cells + place_in_brick(row) * brick_side +
           place_in_brick(cell);
  }
  return (plane * grid.n + row + 1) * row_stride(grid) + aligned_cells - 1 + cell;
}

/// Of the first component. One step outside the cube gives some other readable cell.
FUNCTION int offset_of(Grid grid, Index index) {
  const int i = index.along[x_axis];
  const int j = index.along[y_axis];
  const int k = index.along[z_axis];
  if (grid.layout == skewed) {
    const int sum = i + j + k;
    const int once_wrapped = sum < grid.n ? sum : sum - grid.n;
    return cell_offset(grid, j, k, once_wrapped < grid.n ? once_wrapped : once_wrapped - grid.n);
  }
  return cell_offset(grid, i, j, k < 0 || k == grid.n ? 0 : k);
}

/// How a coordinate changes from one cell of a run to the next.
FUNCTION int change_per_cell(Grid grid, int axis) {
  if (grid.layout == skewed) {
    return (axis == y_axis) - (axis == x_axis);
  }
  return axis == x_axis;
}

/// The interior points with one k, and one j (plain) or one i + j (skewed). They are neighbours in memory.
typedef struct {
  Index first;
  int length;
} Run;

FUNCTION int runs_per_k(Grid grid) { return grid.layout == skewed ? 2 * (grid.n - 2) - 1 : grid.n - 2; }

FUNCTION Run run_at(Grid grid, int number, int k) {
  const int inner = grid.n - 2;
  Run run = {index_at(1, number + 1, k), inner};
  if (grid.layout == skewed) {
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

/// Sums the squares at one place of each row in one of n parts of a field, into a row for that part.
FUNCTION void sum_squares_at(Grid grid, GLOBAL const double* field, GLOBAL double* sums, int part,
                             int place) {
  double sum = 0.0;
  for (int row = part * row_count(grid) / grid.n; row < (part + 1) * row_count(grid) / grid.n; ++row) {
    const double value = field[row * row_stride(grid) + place];
    sum += value * value;
  }
  sums[part * row_stride(grid) + place] = sum;
}
