// A chain of multiply-adds.
kernel void generated(global const TYPE* restrict in, global TYPE* restrict out) {
  const TYPE start = in[get_global_id(0)];
  TYPE value = start;
  for (int step = 0; step < STEPS; ++step) {
    value = value * 0.75F + start;
  }
  out[get_global_id(0)] = value;
}
