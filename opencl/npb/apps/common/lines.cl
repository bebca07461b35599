// The steps of solving a grid line that all processors share. They call the elimination in bt.cl or sp.cl.

/// Holds the equations of LANES lines between their elimination and the back substitution.
typedef struct {
  GLOBAL double* first;
  /// The distance from one entry to the next, which leaves room for the other lines that share the store.
  int stride;
} Store;

FUNCTION void keep_equation(Store store, int number, Equation equation) {
  GLOBAL double* first = store.first + number * equation_size * store.stride;
  UNROLLED for (int entry = 0; entry < equation_size; ++entry) {
    store_run(first + entry * store.stride, equation.at[entry]);
  }
}

FUNCTION Equation kept_equation(Store store, int number) {
  GLOBAL const double* first = store.first + number * equation_size * store.stride;
  Equation equation;
  UNROLLED for (int entry = 0; entry < equation_size; ++entry) {
    equation.at[entry] = load_run(first + entry * store.stride);
  }
  return equation;
}

/// Positions the elimination just before a point.
FUNCTION void place_front(Front* front, Five state_before, Five first_state) {
  front->here = gas_of(state_before);
  front->next = gas_of(first_state);
}

FUNCTION void clear_front(Front* front) {
  UNROLLED for (int entry = 0; entry < equation_size; ++entry) { front->recent[0].at[entry] = splat(0.0); }
  front->recent[reach - 1] = front->recent[0];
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

/// Locates point t of a line. `inner` is j for a line along x, or else i. `outer` is the third coordinate.
FUNCTION int offset_on_line(Grid grid, int axis, int inner, int outer, int t) {
  if (axis == x_axis) {
    return offset_of(grid, index_at(t, inner, outer));
  }
  return offset_of(grid, axis == y_axis ? index_at(inner, t, outer) : index_at(inner, outer, t));
}

/// Stores the solution in w. The solve along z is the last of a step, so it updates u from `state` instead.
FUNCTION void store_solution(Grid grid, int axis, GLOBAL double* u, GLOBAL double* w, Cells cells, Five state,
                             Five x) {
  if (axis == z_axis) {
    store_five(grid, u, cells, plus_scaled(state, 1.0, state_change(state, x)));
  } else {
    store_five(grid, w, cells, x);
  }
}
