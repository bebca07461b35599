// A chain of shifts and sums that no compiler can shorten.
kernel void generated(global const TYPE* restrict in, global TYPE* restrict out) {
  const TYPE start = in[get_global_id(0)];
  TYPE value = start;
  for (int step = 0; step < STEPS; ++step) {
    value = (value ^ (value >> 3)) + start;
  }
  out[get_global_id(0)] = value;
}
