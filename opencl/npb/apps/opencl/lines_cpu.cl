// The solves of BT and SP on a CPU: a work-item for each plane of lines.

FUNCTION void solve_own_plane(int axis, __global double* u, __global double* w, __global double* equations) {
  const Grid grid = THE_GRID;
  const int plane = (int)get_global_id(0);
  solve_plane(grid, axis, u, w, 1 + plane, equations + plane * (grid.n - 2) * equation_size * LANES);
}

__kernel void solve_x(__global double* u, __global double* w, __global double* equations) {
  solve_own_plane(x_axis, u, w, equations);
}

__kernel void solve_y(__global double* u, __global double* w, __global double* equations) {
  solve_own_plane(y_axis, u, w, equations);
}

__kernel void solve_z(__global double* u, __global double* w, __global double* equations) {
  solve_own_plane(z_axis, u, w, equations);
}
