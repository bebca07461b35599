// IS for a CPU: one item sorts a tile, and one ranks a bucket.

kernel void sort_tiles(global const uint* restrict all_keys, global ushort* restrict low_bits,
                       global uint* restrict all_starts) {
  const size_t tile = get_global_id(0);
  global const uint* keys = all_keys + tile * TILE_KEYS;
  global ushort* sorted = low_bits + tile * TILE_KEYS;
  global uint* starts = all_starts + tile * (BUCKETS + 1);

  uint cursors[BUCKETS] = {0};
#pragma unroll 4
  for (uint key = 0; key < TILE_KEYS; ++key) {
    ++cursors[keys[key] >> LOW_BITS];
  }
  uint start = 0;
  for (uint bucket = 0; bucket < BUCKETS; ++bucket) {
    const uint count = cursors[bucket];
    starts[bucket] = cursors[bucket] = start;
    start += count;
  }
  starts[BUCKETS] = TILE_KEYS;
  // One sweep in order fetches the tile far sooner than scattered stores would.
  for (uint key = 0; key < TILE_KEYS; ++key) {
    sorted[key] = 0;
  }
#pragma unroll 4
  for (uint key = 0; key < TILE_KEYS; ++key) {
    sorted[cursors[keys[key] >> LOW_BITS]++] = keys[key] % BUCKET_VALUES;
  }
}

kernel void rank_buckets(global const ushort* restrict low_bits, global const uint* restrict all_starts,
                         global uint* restrict ranks) {
  // Drivers hand out items in runs, and the middle buckets are the fullest. An odd stride mixes them.
  const size_t bucket = get_global_id(0) * 37 % BUCKETS;
  global uint* counts = ranks + bucket * BUCKET_VALUES;
  for (uint value = 0; value < BUCKET_VALUES; ++value) {
    counts[value] = 0;
  }
  uint rank = 0;
  for (size_t tile = 0; tile < TILES; ++tile) {
    global const uint* starts = all_starts + tile * (BUCKETS + 1) + bucket;
    rank += starts[0];
#pragma unroll 4
    for (size_t key = starts[0]; key < starts[1]; ++key) {
      ++counts[low_bits[tile * TILE_KEYS + key]];
    }
  }
  for (uint value = 0; value < BUCKET_VALUES; ++value) {
    counts[value] = rank += counts[value];
  }
}
