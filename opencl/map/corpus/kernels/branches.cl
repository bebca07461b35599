// Random data picks each branch, so items diverge and predictors miss.
kernel void generated(global const TYPE* restrict in, global TYPE* restrict out) {
  TYPE value = in[get_global_id(0)];
  for (uint step = 0; step < STEPS; ++step) {
    value = value * 1664525 + 1013904223;
    if ((value & 0x10000) != 0) {
      value += value / (value % 256 + 1);
    } else if ((value & 0x20000) != 0) {
      value ^= value >> 7;
    }
  }
  out[get_global_id(0)] = value;
}
