/// For the residual's norms. Only the interior of w is not zero.
__kernel void sum_squares(__global const double* restrict w, __global double* restrict sums) {
  const Grid grid = THE_GRID;
  const int place = (int)get_global_id(0);
  if (place < row_stride(grid)) {
    sum_squares_at(grid, w, sums, (int)get_global_id(1), place);
  }
}
