// The solves of BT and SP on a GPU: a work-item for each line, in groups of GROUP_LINES.

#define LINE_KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_LINES, 1, 1))) void

/// A group's equations are interleaved, so that its work-items touch neighbouring words.
FUNCTION Store own_store(Grid grid, __global double* equations) {
  const int group_size = (grid.n - 2) * equation_size * GROUP_LINES;
  const Store store = {equations + get_group_id(0) * group_size + get_local_id(0), GROUP_LINES};
  return store;
}

FUNCTION int line_count(Grid grid) { return (grid.n - 2) * (grid.n - 2); }

FUNCTION void solve_own_line(int axis, __global double* u, __global double* w, __global double* equations) {
  const Grid grid = THE_GRID;
  const int line = (int)get_global_id(0);
  if (line < line_count(grid)) {
    solve_lines(grid, axis, u, w, 1 + line % (grid.n - 2), 1 + line / (grid.n - 2), 1,
                own_store(grid, equations));
  }
}

LINE_KERNEL solve_y(__global double* restrict u, __global double* restrict w,
                    __global double* restrict equations) {
  solve_own_line(y_axis, u, w, equations);
}

LINE_KERNEL solve_z(__global double* restrict u, __global double* restrict w,
                    __global double* restrict equations) {
  solve_own_line(z_axis, u, w, equations);
}

// Along x, neighbours in memory belong to one line. So a group moves a tile of a few points of each of its
// lines through local memory. The padding puts the words that are moved together into different banks.

enum { tile_points = TILE_POINTS, tile_pitch = GROUP_LINES + 16 / tile_points };
typedef struct {
  double at[components][tile_points][tile_pitch];
} Tile;

FUNCTION int first_line_of_group(void) { return (int)get_group_id(0) * GROUP_LINES; }

/// Point 0 of one of the group's lines. Spare work-items of the last group repeat the last line.
FUNCTION int x_line_offset(Grid grid, int member) {
  const int line = min(first_line_of_group() + member, line_count(grid) - 1);
  return line_offset(grid, x_axis, 1 + line % (grid.n - 2), 1 + line / (grid.n - 2));
}

/// The point of a tile that this work-item moves, and the line that it moves it for in each turn.
FUNCTION int moved_point(void) { return (int)get_local_id(0) % tile_points; }
FUNCTION int moved_member(int turn) {
  return turn * (GROUP_LINES / tile_points) + (int)get_local_id(0) / tile_points;
}

FUNCTION void read_tile(Grid grid, __local Tile* tile, __global const double* field, int first) {
  UNROLLED for (int turn = 0; turn < tile_points; ++turn) {
    const int member = moved_member(turn);
    const Five five =
        load_five(grid, field + x_line_offset(grid, member) + first + moved_point(), cells_of(1, 1));
    UNROLLED for (int m = 0; m < components; ++m) { tile->at[m][moved_point()][member] = five.at[m]; }
  }
}

FUNCTION Five five_in(__local const Tile* tile, int point, int member) {
  Five five;
  UNROLLED for (int m = 0; m < components; ++m) { five.at[m] = tile->at[m][point][member]; }
  return five;
}

FUNCTION void write_tile(Grid grid, __local const Tile* tile, __global double* field, int first) {
  const int t = first + moved_point();
  UNROLLED for (int turn = 0; turn < tile_points; ++turn) {
    const int member = moved_member(turn);
    if (t <= grid.n - 2 && first_line_of_group() + member < line_count(grid)) {
      store_five(grid, field + x_line_offset(grid, member) + t, cells_of(1, 1),
                 five_in(tile, moved_point(), member));
    }
  }
}

FUNCTION void eliminate_by_tiles(Grid grid, __global const double* u, __global const double* w, Store store,
                                 __local Tile* u_tile, __local Tile* w_tile) {
  const int member = (int)get_local_id(0);
  __global const double* line = u + x_line_offset(grid, member);
  Front front;
  start_front(&front, load_five(grid, line, cells_of(1, 1)), load_five(grid, line + 1, cells_of(1, 1)));
  ROLLED for (int first = 1; first <= grid.n - 2; first += tile_points) {
    read_tile(grid, u_tile, u, first + 1);
    read_tile(grid, w_tile, w, first);
    barrier(CLK_LOCAL_MEM_FENCE);
    ROLLED for (int t = first; t < min(first + tile_points, grid.n - 1); ++t) {
      advance_front(grid, x_axis, t, &front, five_in(u_tile, t - first, member),
                    five_in(w_tile, t - first, member));
      keep_equation(store, t, front.last);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
}

FUNCTION void substitute_by_tiles(Grid grid, __global double* w, Store store, __local Tile* tile) {
  Five next = five_times(0.0);
  Five beyond = next;
  Equation equation = kept_equation(store, grid.n - 2);
  ROLLED for (int first = 1 + (grid.n - 3) / tile_points * tile_points; first >= 1; first -= tile_points) {
    ROLLED for (int t = min(first + tile_points - 1, grid.n - 2); t >= first; --t) {
      const Five x = substitute(equation, next, beyond);
      equation = kept_equation(store, t - 1);
      UNROLLED for (int m = 0; m < components; ++m) { tile->at[m][t - first][get_local_id(0)] = x.at[m]; }
      beyond = next;
      next = x;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    write_tile(grid, tile, w, first);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

LINE_KERNEL solve_x(__global double* restrict u, __global double* restrict w,
                    __global double* restrict equations) {
  const Grid grid = THE_GRID;
  __local Tile u_tile;
  __local Tile w_tile;
  const Store store = own_store(grid, equations);
  eliminate_by_tiles(grid, u, w, store, &u_tile, &w_tile);
  substitute_by_tiles(grid, w, store, &w_tile);
}
