/// Sums the squares of the residual w, for its norms. w is zero outside the interior.
__kernel void sum_squares(__global const double* restrict w, __global double* restrict sums) {
  const Grid grid = THE_GRID;
  const int position = (int)get_global_id(0);
  if (position < row_stride(grid)) {
    sum_squares_at(grid, w, sums, (int)get_global_id(1), position);
  }
}
