// A histogram for each group.
kernel void generated(global const TYPE* restrict in, global TYPE* restrict out) {
  local TYPE bins[LOCAL_SIZE];
  const TYPE key = in[get_global_id(0)];
  bins[get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint step = 0; step < STEPS; ++step) {
    atomic_inc(bins + (key + step) % LOCAL_SIZE);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = bins[get_local_id(0)];
}
