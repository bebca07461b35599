// A moving sum: many coalesced reads of little data.
kernel void generated(global const TYPE* restrict in, global TYPE* restrict out) {
  TYPE sum = 0;
  for (int step = 0; step < STEPS; ++step) {
    sum += in[get_global_id(0) + step];
  }
  out[get_global_id(0)] = sum;
}
