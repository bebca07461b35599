// The solves of BT and SP on a CPU: a plane of lines at a time, and a line to each lane. The layout is plain.

FUNCTION int axis_stride(Grid grid, int axis) {
  return offset_on_line(grid, axis, 0, 0, 1) - offset_on_line(grid, axis, 0, 0, 0);
}

/// u and w point to point 0 of the first line.
FUNCTION void eliminate_lines(Grid grid, int axis, GLOBAL const double* u, GLOBAL const double* w,
                              Cells cells, Store store) {
  const int stride = axis_stride(grid, axis);
  Front front;
  clear_front(&front);
  place_front(&front, load_five(grid, u, cells), load_five(grid, u + stride, cells));
  ROLLED for (int t = 1; t <= grid.n - 2; ++t) {
    // The hardware prefetcher does not follow such long strides.
    if (axis == z_axis) {
      prefetch_five(grid, u + (t + 1) * stride + aligned_cells);
      prefetch_five(grid, w + t * stride + aligned_cells);
    }
    advance_front(grid, axis, t, &front, load_five(grid, u + (t + 1) * stride, cells),
                  load_five(grid, w + t * stride, cells));
    keep_equation(store, t - 1, front.recent[0]);
  }
}

FUNCTION void substitute_lines(Grid grid, int axis, GLOBAL double* u, GLOBAL double* w, Cells cells,
                               Store store) {
  const int stride = axis_stride(grid, axis);
  Five next = five_copies(0.0);
  Five beyond = next;
  ROLLED for (int t = grid.n - 2; t >= 1; --t) {
    const Five x = substitute(kept_equation(store, t - 1), next, beyond);
    store_solution(grid, axis, u + t * stride, w + t * stride, cells, load_five(grid, u + t * stride, cells),
                   x);
    beyond = next;
    next = x;
  }
}

/// Solves all the lines that share `outer`. `equations` must have room for LANES lines.
FUNCTION void solve_plane(Grid grid, int axis, GLOBAL double* u, GLOBAL double* w, int outer,
                          GLOBAL double* equations) {
  const Store store = {equations, LANES};
  for (int inner = 1; inner <= grid.n - 2; inner += LANES) {
    const int offset = offset_on_line(grid, axis, inner, outer, 0);
    const Cells cells = cells_of(axis == x_axis ? row_stride(grid) : 1, grid.n - 1 - inner);
    eliminate_lines(grid, axis, u + offset, w + offset, cells, store);
    substitute_lines(grid, axis, u + offset, w + offset, cells, store);
  }
}
