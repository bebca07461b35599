// The GPU loads. One work-group is one unit of work. The host defines STEPS and READS.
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

// Fills the buffer with data that the hardware cannot compress.
kernel void fill(global uint* data) {
  uint word = (uint)get_global_id(0) * 0x9E3779B9u;
  word = (word ^ (word >> 15)) * 0x85EBCA6Bu;
  data[get_global_id(0)] = word ^ (word >> 13);
}
