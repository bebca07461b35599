// Each item follows random links. Adding the step keeps the paths from merging into a few short cycles.
kernel void generated(global const TYPE* restrict in, global TYPE* restrict out) {
  TYPE place = in[get_global_id(0)];
  for (uint step = 0; step < STEPS; ++step) {
    place = in[(place + step) & (get_global_size(0) - 1)];
  }
  out[get_global_id(0)] = place;
}
