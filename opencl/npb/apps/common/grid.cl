// The memory layout of the fields. Like every file in this folder, it compiles both as C++ and as OpenCL C.
//
// The cube is padded with zeros on all sides, so a stencil or a vector may read past an edge.

enum { components = 5, axes = 3 };
enum { x_axis, y_axis, z_axis };
/// A cache line holds this many cells. The first interior cell of a run starts a cache line.
enum { aligned_cells = 8 };
/// The number of values in an eliminated equation, and the distance to the furthest point that it involves.
enum { bt_equation_size = 30, bt_reach = 1, sp_equation_size = 11, sp_reach = 2 };

typedef enum {
  /// Point (i, j, k) is cell i of row j of plane k. A row holds five padded runs, one for each component.
  plain,
  /// The point is cell j of row k of plane (i + j + k) mod n, so that each of LU's wavefronts is contiguous.
  skewed,
  /// Each plane k consists of square bricks, and a brick holds its five components one after another. A GPU
  /// then reads whole cache lines along any axis.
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

/// In the bricked layout, a row is a row of bricks.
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

/// Returns the offset of a point's first component. One step outside the cube still gives a readable cell.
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

/// Returns the change in a coordinate from one cell of a run to the next.
FUNCTION int change_per_cell(Grid grid, int axis) {
  if (grid.layout == skewed) {
    return (axis == y_axis) - (axis == x_axis);
  }
  return axis == x_axis;
}

/// The interior points that share k, and also j (plain) or i + j (skewed). They are contiguous in memory.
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

/// These weights are 1 / 2h and 1 / h^2, for the grid spacing h.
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

/// Divides a field's rows into n parts, and sums the squares at one position of the rows of one part.
FUNCTION void sum_squares_at(Grid grid, GLOBAL const double* field, GLOBAL double* sums, int part,
                             int position) {
  double sum = 0.0;
  for (int row = part * row_count(grid) / grid.n; row < (part + 1) * row_count(grid) / grid.n; ++row) {
    const double value = field[row * row_stride(grid) + position];
    sum += value * value;
  }
  sums[part * row_stride(grid) + position] = sum;
}
