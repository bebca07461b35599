// A histogram with a bin for each item.
kernel void generated(global const TYPE* restrict in, global TYPE* bins) {
  const TYPE key = in[get_global_id(0)];
  for (uint step = 1; step <= STEPS; ++step) {
    atomic_inc(bins + ((key * step) & (get_global_size(0) - 1)));
  }
}
