// LU's sweeps on a CPU: a work-item for each slab, and a launch for each stage.

FUNCTION void sweep(int sense, SweepFields fields, int stage) {
  const Grid grid = THE_GRID;
  const Pipeline pipeline = {(int)get_global_size(0), RUNS_PER_STAGE};
  sweep_slab(grid, sense, fields, pipeline, stage, (int)get_global_id(0));
}

__kernel void sweep_up(__global const double* u, __global double* w, __global double* new_u, int stage) {
  const SweepFields fields = {u, w, new_u};
  sweep(1, fields, stage);
}

__kernel void sweep_down(__global const double* u, __global double* w, __global double* new_u, int stage) {
  const SweepFields fields = {u, w, new_u};
  sweep(-1, fields, stage);
}
