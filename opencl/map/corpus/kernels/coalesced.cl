// Sums arrays. Neighbouring items read neighbouring elements, and none is read twice.
kernel void generated(global const TYPE* restrict in, global TYPE* restrict out) {
  TYPE sum = 0;
  for (int step = 0; step < STEPS; ++step) {
    sum += in[step * get_global_size(0) + get_global_id(0)];
  }
  out[get_global_id(0)] = sum;
}
