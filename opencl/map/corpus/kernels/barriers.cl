// Items trade values with a neighbour, at two barriers a trade.
kernel void generated(global const TYPE* restrict in, global TYPE* restrict out) {
  local TYPE tile[LOCAL_SIZE];
  const uint item = get_local_id(0);
  TYPE value = in[get_global_id(0)];
  for (int step = 0; step < STEPS; ++step) {
    tile[item] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = (value + tile[(item + 1) % LOCAL_SIZE]) * 0.5F;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = value;
}
