// The residual on a CPU: a work-item for each k.

__kernel void residual(__global const double* u, __global const double* forcing, __global double* w) {
  const Grid grid = THE_GRID;
  store_residuals_at_k(grid, u, forcing, w, 1 + (int)get_global_id(0));
}
