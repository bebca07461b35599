// The 5 x 5 blocks of the implicit operator of BT.

typedef struct {
  Real at[components][components];
} Block;

FUNCTION Block zero_block(void) {
  Block block;
  UNROLLED for (int entry = 0; entry < components * components; ++entry) {
    block.at[entry / components][entry % components] = splat(0.0);
  }
  return block;
}

/// Returns `factor` times the derivative of the convective flux with respect to the state.
FUNCTION Block flux_jacobian(Gas gas, int axis, double factor) {
  const int normal = momentum + axis;
  const Real speed = factor * gas.v[axis];
  Block block = zero_block();
  block.at[density][normal] = splat(factor);
  UNROLLED for (int a = 0; a < axes; ++a) {
    block.at[momentum + a][density] = -speed * gas.v[a];
    block.at[momentum + a][momentum + a] = speed;
    block.at[momentum + a][normal] = factor * gas.v[a];
    block.at[normal][momentum + a] = -0.4 * factor * gas.v[a];
    block.at[energy][momentum + a] = -0.4 * speed * gas.v[a];
  }
  block.at[normal][density] += 0.4 * factor * gas.q;
  block.at[normal][normal] = 1.6 * speed;
  block.at[normal][energy] = splat(0.4 * factor);
  block.at[energy][density] = (0.8 * gas.q - 1.4 * gas.e) * speed;
  block.at[energy][normal] += factor * (1.4 * gas.e - 0.4 * gas.q);
  block.at[energy][energy] = 1.4 * speed;
  return block;
}

/// Returns dt / h^2 times the Jacobian of the terms that are differenced twice. It is lower triangular.
FUNCTION Block diffusion_block(Grid grid, Gas gas, int axis) {
  const double factor = grid.dt * second_difference_weight(grid);
  const double smooth = factor * smoothing(axis);
  const Real viscous = factor * mu * gas.per_rho;
  Block block = zero_block();
  block.at[density][density] = splat(smooth);
  UNROLLED for (int a = 0; a < axes; ++a) {
    block.at[momentum + a][density] = -stress_weight(axis, a) * (viscous * gas.v[a]);
    block.at[momentum + a][momentum + a] = stress_weight(axis, a) * viscous + smooth;
    block.at[energy][momentum + a] = (stress_weight(axis, a) - kappa) * (viscous * gas.v[a]);
  }
  block.at[energy][density] =
      viscous * (2.0 * (kappa - 1.0) * gas.q - kappa * gas.e - 1.0 / 3.0 * gas.v[axis] * gas.v[axis]);
  block.at[energy][energy] = kappa * viscous + smooth;
  return block;
}

/// Returns the block that multiplies the unknown at a point with this gas, in the equation of a neighbour.
/// `side` is -1 if the point comes before that neighbour, and 1 if it comes after.
FUNCTION Block coupling_block(Grid grid, Gas gas, int axis, int side) {
  Block block = flux_jacobian(gas, axis, side * grid.dt * first_difference_weight(grid));
  const Block diffusion = diffusion_block(grid, gas, axis);
  UNROLLED for (int row = 0; row < components; ++row) {
    UNROLLED for (int column = 0; column < components; ++column) {
      block.at[row][column] -= diffusion.at[row][column];
    }
  }
  return block;
}

/// Returns false for the seven entries of a coupling block that are always zero.
FUNCTION bool couples(int axis, int row, int column) {
  return row == column || column == density || column == momentum + axis || row == momentum + axis ||
         row == energy;
}

/// Returns sum - coupling * x.
FUNCTION Five minus_coupled(Five sum, Block coupling, int axis, Five x) {
  UNROLLED for (int row = 0; row < components; ++row) {
    UNROLLED for (int column = 0; column < components; ++column) {
      if (couples(axis, row, column)) {
        sum.at[row] -= coupling.at[row][column] * x.at[column];
      }
    }
  }
  return sum;
}
