// The GPU loads. One work-group is one unit of work. The host defines STEPS, READS and TENSOR_STEPS,
// and WITH_NAME for the kernel that it wants, since not every device can build every kernel.
//
// Each kernel ends in a store that the compiler cannot rule out, so the work stays and costs no traffic.

// Iterates 16 independent chains of x * x + c, which is bounded and chaotic for this c. The bits therefore
// keep toggling, as they do in real work.
kernel void compute(global float* sink, float c) {
  const float16 lanes = (float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  float16 x = lanes * 0.05f + (float)(get_global_id(0) & 0xffff) * 1e-5f;
#pragma unroll 32
  for (int step = 0; step < STEPS; ++step) {
    x = mad(x, x, (float16)(c));
  }
  const float8 eight = x.lo + x.hi;
  const float4 four = eight.lo + eight.hi;
  const float sum = four.x + four.y + four.z + four.w;
  if (sum > 64.0f) {
    *sink = sum;
  }
}

// Runs one chain of `compute` in few work-items. The card then counts as busy, though nearly all of it rests.
kernel void narrow(global float* sink, float c, uint rounds) {
  float x = (float)get_local_id(0) * 1e-3f;
  for (uint step = 0; step < rounds * STEPS; ++step) {
    x = mad(x, x, c);
  }
  if (x > 64.0f) {
    *sink = x;
  }
}

#ifdef WITH_compute_double
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void compute_double(global float* sink, float c) {
  const double16 lanes = (double16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  double16 x = lanes * 0.05 + (double)(get_global_id(0) & 0xffff) * 1e-5;
#pragma unroll 32
  for (int step = 0; step < STEPS; ++step) {
    x = mad(x, x, (double16)(c));
  }
  const double8 eight = x.lo + x.hi;
  const double4 four = eight.lo + eight.hi;
  const double sum = four.x + four.y + four.z + four.w;
  if (sum > 64.0) {
    *sink = (float)sum;
  }
}
#endif

// Iterates 16 independent chains of a shift, an exclusive or and a sum.
kernel void compute_integer(global uint* sink, float seed) {
  const uint16 lanes = (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  uint16 x = (lanes + (uint)get_global_id(0) * 16) * 0x9E3779B9u + as_uint(seed);
#pragma unroll 32
  for (int step = 0; step < STEPS; ++step) {
    x += x ^ (x >> 7);
  }
  if (all(x == 1)) {
    *sink = 1;
  }
}

// Each group reads one tile, and neighbouring items read neighbouring words. Tiles wrap around the buffer.
kernel void stream(global uint* sink, global const uint4* restrict data, uint first_tile, uint tile_mask) {
  const uint width = get_local_size(0);
  const uint tile = (first_tile + (uint)get_group_id(0)) & tile_mask;
  global const uint4* words = data + tile * width * READS + get_local_id(0);
  uint4 sum = 0;
#pragma unroll
  for (uint read = 0; read < READS; ++read) {
    sum += words[read * width];
  }
  if (all(sum == 1)) {
    *sink = 1;
  }
}

// Like `stream`, but writes each word back with half of its bits flipped.
kernel void update(global uint* sink, global uint4* restrict data, uint first_tile, uint tile_mask) {
  const uint width = get_local_size(0);
  const uint tile = (first_tile + (uint)get_group_id(0)) & tile_mask;
  global uint4* words = data + tile * width * READS + get_local_id(0);
#pragma unroll
  for (uint read = 0; read < READS; ++read) {
    words[read * width] ^= 0x55555555u;
  }
}

#ifdef WITH_tensor
// Adds the product of a 16 x 16 and a 16 x 8 matrix of halves to `sum`. The 32 items of a warp share the
// three matrices. OpenCL C has no such operation, so this is NVIDIA's assembly language, PTX.
float4 add_product(uint4 left, uint2 right, float4 sum) {
  float s0 = sum.x, s1 = sum.y, s2 = sum.z, s3 = sum.w;
  __asm__(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(s0), "+f"(s1), "+f"(s2), "+f"(s3)
      : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(right.x), "r"(right.y));
  return (float4)(s0, s1, s2, s3);
}

// Multiplies matrices as a library does: each warp keeps a block of sums in registers, and takes new operands
// from the caches at every step. Products of operands that stay in registers would cost far fewer watts.
kernel void tensor(global float* sink, global const uint4* restrict data, uint first_tile, uint tile_mask) {
  const uint width = get_local_size(0);
  // Several warps of a group use the same rows, and several the same columns.
  const uint row = get_local_id(0) % 128;
  const uint column = get_local_id(0) / 128 * 32 + get_local_id(0) % 32;
  float4 sums[4][4] = {0};
  for (uint step = 0; step < TENSOR_STEPS; ++step) {
    const uint tile = ((first_tile + (uint)get_group_id(0)) * TENSOR_STEPS + step) & tile_mask;
    global const uint4* words = data + tile * width * READS;
    const uint4 right[2] = {words[512 + column], words[576 + column]};
#pragma unroll
    for (uint band = 0; band < 4; ++band) {
      const uint4 left = words[band * 128 + row];
      sums[band][0] = add_product(left, right[0].lo, sums[band][0]);
      sums[band][1] = add_product(left, right[0].hi, sums[band][1]);
      sums[band][2] = add_product(left, right[1].lo, sums[band][2]);
      sums[band][3] = add_product(left, right[1].hi, sums[band][3]);
    }
  }
  float4 total = 0;
#pragma unroll
  for (uint index = 0; index < 16; ++index) {
    total += sums[index / 4][index % 4];
  }
  if (total.x + total.y + total.z + total.w > 1e30f) {
    *sink = total.x;
  }
}
#endif

// Fills the buffer with data that the hardware cannot compress. Only the bits of `random_bits` vary.
kernel void fill(global uint* data, uint random_bits, uint set_bits) {
  uint word = (uint)get_global_id(0) * 0x9E3779B9u;
  word = (word ^ (word >> 15)) * 0x85EBCA6Bu;
  data[get_global_id(0)] = ((word ^ (word >> 13)) & random_bits) | set_bits;
}
