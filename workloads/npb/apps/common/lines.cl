// Solves grid lines, one to a lane, with the elimination of bt.cl or of sp.cl.

/// Where the equations of LANES lines wait between elimination and substitution.
typedef struct {
  GLOBAL double* first;
  /// From one entry to the next, which leaves room for the lines that share the store.
  int stride;
} Store;

FUNCTION void keep_equation(Store store, int t, Equation equation) {
  GLOBAL double* first = store.first + (t - 1) * equation_size * store.stride;
  UNROLLED for (int entry = 0; entry < equation_size; ++entry) {
    store_run(first + entry * store.stride, equation.at[entry]);
  }
}

/// Before the first equation, it gives the first, so that a loop can always read one ahead.
FUNCTION Equation kept_equation(Store store, int t) {
  GLOBAL const double* first = store.first + (t > 1 ? t - 1 : 0) * equation_size * store.stride;
  Equation equation;
  UNROLLED for (int entry = 0; entry < equation_size; ++entry) {
    equation.at[entry] = load_run(first + entry * store.stride);
  }
  return equation;
}

/// From the states at points 0 and 1.
FUNCTION void start_front(Front* front, Five boundary, Five first) {
  front->here = gas_of(boundary);
  front->next = gas_of(first);
  clear_equations(front);
}

/// Eliminates point t. The solve along x comes first, and so applies dt to the residual.
FUNCTION void advance_front(Grid grid, int axis, int t, Front* front, Five next_state, Five w) {
  front->previous = front->here;
  front->here = front->next;
  front->next = gas_of(next_state);
  if (axis == x_axis) {
    UNROLLED for (int m = 0; m < components; ++m) { w.at[m] *= grid.dt; }
  }
  eliminate(grid, axis, t, front, w);
}

FUNCTION int axis_stride(Grid grid, int axis) {
  return offset_of(grid, moved(index_at(0, 0, 0), axis, 1)) - offset_of(grid, index_at(0, 0, 0));
}

/// Point 0 of a line. `inner` is j for lines along x, and otherwise i; `outer` is the remaining coordinate.
FUNCTION int line_offset(Grid grid, int axis, int inner, int outer) {
  if (axis == x_axis) {
    return offset_of(grid, index_at(0, inner, outer));
  }
  return offset_of(grid, axis == y_axis ? index_at(inner, 0, outer) : index_at(inner, outer, 0));
}

// Both passes load a point ahead. A GPU has too few lines to hide the wait for memory in any other way.

FUNCTION void eliminate_lines(Grid grid, int axis, GLOBAL const double* u, GLOBAL const double* w,
                              Cells cells, Store store) {
  const int stride = axis_stride(grid, axis);
  Front front;
  start_front(&front, load_five(grid, u, cells), load_five(grid, u + stride, cells));
  Five coming_state = load_five(grid, u + 2 * stride, cells);
  Five coming_w = load_five(grid, w + stride, cells);
  ROLLED for (int t = 1; t <= grid.n - 2; ++t) {
    const Five next_state = coming_state;
    const Five here_w = coming_w;
    const int coming = t < grid.n - 2 ? t + 1 : t;
    coming_state = load_five(grid, u + (coming + 1) * stride, cells);
    coming_w = load_five(grid, w + coming * stride, cells);
    advance_front(grid, axis, t, &front, next_state, here_w);
    keep_equation(store, t, front.last);
  }
}

FUNCTION void substitute_lines(Grid grid, int axis, GLOBAL double* u, GLOBAL double* w, Cells cells,
                               Store store) {
  const int stride = axis_stride(grid, axis);
  Five next = five_times(0.0);
  Five beyond = next;
  Equation equation = kept_equation(store, grid.n - 2);
  Five coming_state = load_five(grid, u + (grid.n - 2) * stride, cells);
  ROLLED for (int t = grid.n - 2; t >= 1; --t) {
    const Five x = substitute(equation, next, beyond);
    const Five state = coming_state;
    equation = kept_equation(store, t - 1);
    coming_state = load_five(grid, u + (t - 1) * stride, cells);
    if (axis == z_axis) {
      store_five(grid, u + t * stride, cells, plus_scaled(state, 1.0, state_change(state, x)));
    } else {
      store_five(grid, w + t * stride, cells, x);
    }
    beyond = next;
    next = x;
  }
}

/// Solves up to `count` lines from `inner` on. The solution replaces w, except along z, where it ends the
/// step by changing u.
FUNCTION void solve_lines(Grid grid, int axis, GLOBAL double* u, GLOBAL double* w, int inner, int outer,
                          int count, Store store) {
  const int offset = line_offset(grid, axis, inner, outer);
  const Cells cells = cells_of(axis == x_axis ? row_stride(grid) : 1, count);
  eliminate_lines(grid, axis, u + offset, w + offset, cells, store);
  substitute_lines(grid, axis, u + offset, w + offset, cells, store);
}

/// Solves all the lines that share `outer`, in a store for LANES lines.
FUNCTION void solve_plane(Grid grid, int axis, GLOBAL double* u, GLOBAL double* w, int outer,
                          GLOBAL double* equations) {
  const Store store = {equations, LANES};
  for (int inner = 1; inner <= grid.n - 2; inner += LANES) {
    solve_lines(grid, axis, u, w, inner, outer, grid.n - 1 - inner, store);
  }
}
