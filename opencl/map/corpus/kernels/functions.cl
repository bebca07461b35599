// A chain of the library's functions.
kernel void generated(global const TYPE* restrict in, global TYPE* restrict out) {
  TYPE value = in[get_global_id(0)];
  for (int step = 0; step < STEPS; ++step) {
    value = sqrt(1 + value) + exp(-value);
  }
  out[get_global_id(0)] = value;
}
