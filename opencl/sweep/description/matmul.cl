// c = a b. Each item keeps a square of 8 x 8 in registers, which suits CPUs and GPUs at any local size.
kernel void matmul(global real8* restrict c, global const real* restrict a, global const real8* restrict b) {
  const size_t side = 8 * get_global_size(0);
  const size_t pitch = side + PADDING;
  const size_t column = get_global_id(0);
  const size_t row = 8 * get_global_id(1);
  a += row * pitch;
  real8 sums[8] = {0};
  for (size_t k = 0; k < side; ++k) {
    const real8 across = b[k * (pitch / 8) + column];
#pragma unroll
    for (int down = 0; down < 8; ++down) {
      sums[down] += a[down * pitch + k] * across;
    }
  }
#pragma unroll
  for (int down = 0; down < 8; ++down) {
    c[(row + down) * (pitch / 8) + column] = sums[down];
  }
}
