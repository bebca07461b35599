// The residual, which all three applications drive towards zero.

FUNCTION Five convective_flux(Five state, Gas gas, int axis) {
  Five flux;
  flux.at[density] = state.at[momentum + axis];
  UNROLLED for (int a = 0; a < axes; ++a) { flux.at[momentum + a] = state.at[momentum + a] * gas.v[axis]; }
  flux.at[momentum + axis] += gas.pressure;
  flux.at[energy] = (state.at[energy] + gas.pressure) * gas.v[axis];
  return flux;
}

/// Returns sum + factor * the viscous potential, which has no density component.
FUNCTION Five plus_viscous_potential(Five sum, double factor, Gas gas, int axis) {
  UNROLLED for (int a = 0; a < axes; ++a) {
    sum.at[momentum + a] += factor * stress_weight(axis, a) * gas.v[a];
  }
  sum.at[energy] += factor * ((1.0 - kappa) * gas.q + 1.0 / 6.0 * gas.v[axis] * gas.v[axis] + kappa * gas.e);
  return sum;
}

/// Chooses a value for each lane by the sign of first + lane * change, where `change` is -1, 0 or 1.
FUNCTION Real where_positive(int first, int change, double if_so, double if_not) {
  if (change == 0 || first >= LANES) {
    return splat(first > 0 ? if_so : if_not);
  }
  double each[LANES];
  UNROLLED for (int lane = 0; lane < LANES; ++lane) {
    each[lane] = first + lane * change > 0 ? if_so : if_not;
  }
  return from_each(each);
}

/// Adds the terms that come from one side (-1 or 1) along an axis: those of the state's second and fourth
/// differences, and of both fluxes. The fourth difference leaves out the boundary.
FUNCTION Five plus_side(Five sum, Grid grid, GLOBAL const double* u, Index index, Five centre, int axis,
                        int side) {
  const Cells run = cells_of(1, LANES);
  const Five next = load_five(grid, u + offset_of(grid, moved(index, axis, side)), run);
  const Five beyond = load_five(grid, u + offset_of(grid, moved(index, axis, 2 * side)), run);
  const Gas gas = gas_of(next);
  sum = plus_scaled(sum, -side * first_difference_weight(grid), convective_flux(next, gas, axis));
  sum = plus_viscous_potential(sum, mu * second_difference_weight(grid), gas, axis);

  const int room = side < 0 ? index.along[axis] - 1 : grid.n - 2 - index.along[axis];
  const int change = -side * change_per_cell(grid, axis);
  const double smooth = smoothing(axis) * second_difference_weight(grid);
  const Real centre_weight =
      where_positive(room, change, -smooth - 3.0 * dissipation, -smooth - 2.0 * dissipation);
  const Real next_weight = where_positive(room, change, smooth + 4.0 * dissipation, smooth);
  const Real beyond_weight = where_positive(room - 1, change, -dissipation, 0.0);
  UNROLLED for (int m = 0; m < components; ++m) {
    sum.at[m] =
        sum.at[m] + centre_weight * centre.at[m] + next_weight * next.at[m] + beyond_weight * beyond.at[m];
  }
  return sum;
}

/// Sets w to the residual, without the factor dt, at `count` cells of a run that starts at `index`.
FUNCTION void store_residual(Grid grid, GLOBAL const double* u, GLOBAL const double* forcing,
                             GLOBAL double* w, Index index, int count) {
  const int offset = offset_of(grid, index);
  const Cells run = cells_of(1, count);
  const Five centre = load_five(grid, u + offset, run);
  const Gas gas = gas_of(centre);
  Five sum = five_copies(0.0);
  UNROLLED for (int axis = 0; axis < axes; ++axis) {
    sum = plus_side(sum, grid, u, index, centre, axis, -1);
    sum = plus_viscous_potential(sum, -2.0 * mu * second_difference_weight(grid), gas, axis);
    sum = plus_side(sum, grid, u, index, centre, axis, 1);
  }
  store_five(grid, w + offset, run, plus_scaled(sum, -1.0, load_five(grid, forcing + offset, run)));
}

FUNCTION void store_residuals_at_k(Grid grid, GLOBAL const double* u, GLOBAL const double* forcing,
                                   GLOBAL double* w, int k) {
  for (int number = 0; number < runs_per_k(grid); ++number) {
    const Run run = run_at(grid, number, k);
    for (int cell = 0; cell < run.length; cell += LANES) {
      store_residual(grid, u, forcing, w, index_in(grid, run, cell), run.length - cell);
    }
  }
}
