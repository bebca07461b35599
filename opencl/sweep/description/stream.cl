// Two reads and a write for one multiply-add, so memory sets the pace.
kernel void stream(global real* restrict a, global const real* restrict b, global const real* restrict c) {
  const size_t item = get_global_id(0);
  a[item] = b[item] + FACTOR * c[item];
}
