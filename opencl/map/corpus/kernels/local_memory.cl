// Many reads of local memory, behind one barrier.
kernel void generated(global const TYPE* restrict in, global TYPE* restrict out) {
  local TYPE tile[LOCAL_SIZE];
  const uint item = get_local_id(0);
  tile[item] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  TYPE sum = 0;
  for (uint step = 1; step <= STEPS; ++step) {
    sum += tile[(item + step) % LOCAL_SIZE];
  }
  out[get_global_id(0)] = sum;
}
