// The residual on a GPU: a work-item for each cell, row and plane of the field.

__kernel void residual(__global const double* restrict u, __global const double* restrict forcing,
                       __global double* restrict w) {
  const Grid grid = THE_GRID;
  const int cell = 1 + (int)get_global_id(0);
  const int row = 1 + (int)get_global_id(1);
  const int plane = (int)get_global_id(2);
  const Index index = grid.layout == skewed ? index_at((plane + 2 * grid.n - cell - row) % grid.n, cell, row)
                                            : index_at(cell, row, 1 + plane);
  if (plane < grid.n && is_interior(grid, index)) {
    store_residual(grid, u, forcing, w, index, 1);
  }
}
