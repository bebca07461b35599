// Each item sums a row, so neighbouring items read a row apart.
kernel void generated(global const TYPE* restrict in, global TYPE* restrict out) {
  TYPE sum = 0;
  for (int step = 0; step < STEPS; ++step) {
    sum += in[get_global_id(0) * STEPS + step];
  }
  out[get_global_id(0)] = sum;
}
