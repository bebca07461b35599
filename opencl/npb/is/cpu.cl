// IS for a CPU: one item sorts a tile, and one ranks a bucket.

// Keys are read eight at a time, before any is used, as in host.cpp.
#define FOR_EIGHT(key) _Pragma("unroll") for (uint key = 0; key < 8; ++key)

kernel void sort_tiles(global const uint* restrict all_keys, global ushort* restrict low_bits,
                       global uint* restrict all_starts) {
  const size_t tile = get_global_id(0);
  global const uint* keys = all_keys + tile * TILE_KEYS;
  global ushort* sorted = low_bits + tile * TILE_KEYS;
  global uint* starts = all_starts + tile * (BUCKETS + 1);

  uint cursors[BUCKETS] = {0};
  uint batch[8];
  for (size_t first = 0; first < TILE_KEYS; first += 8) {
    FOR_EIGHT(key) { batch[key] = keys[first + key]; }
    FOR_EIGHT(key) { ++cursors[batch[key] >> LOW_BITS]; }
  }
  uint start = 0;
  for (uint bucket = 0; bucket < BUCKETS; ++bucket) {
    const uint count = cursors[bucket];
    starts[bucket] = cursors[bucket] = start;
    start += count;
  }
  starts[BUCKETS] = TILE_KEYS;
  // A sequential write brings the tile into the cache much faster than the scattered stores below would.
  for (uint key = 0; key < TILE_KEYS; ++key) {
    sorted[key] = 0;
  }
  for (size_t first = 0; first < TILE_KEYS; first += 8) {
    uint slots[8];
    FOR_EIGHT(key) { batch[key] = keys[first + key]; }
    FOR_EIGHT(key) { slots[key] = cursors[batch[key] >> LOW_BITS]++; }
    FOR_EIGHT(key) { sorted[slots[key]] = batch[key] % BUCKET_VALUES; }
  }
}

kernel void rank_buckets(global const ushort* restrict low_bits, global const uint* restrict all_starts,
                         global uint* restrict ranks) {
  // A core gets consecutive items, and the middle buckets are the fullest. An odd stride mixes them.
  const size_t bucket = get_global_id(0) * 37 % BUCKETS;
  global uint* counts = ranks + bucket * BUCKET_VALUES;
  for (uint value = 0; value < BUCKET_VALUES; ++value) {
    counts[value] = 0;
  }
  uint rank = 0;
  for (size_t tile = 0; tile < TILES; ++tile) {
    global const uint* starts = all_starts + tile * (BUCKETS + 1) + bucket;
    rank += starts[0];
    global const ushort* next = low_bits + tile * TILE_KEYS + starts[0];
    global const ushort* end = low_bits + tile * TILE_KEYS + starts[1];
    for (; end - next >= 8; next += 8) {
      uint batch[8];
      FOR_EIGHT(key) { batch[key] = next[key]; }
      FOR_EIGHT(key) { ++counts[batch[key]]; }
    }
    for (; next < end; ++next) {
      ++counts[*next];
    }
  }
  for (uint value = 0; value < BUCKET_VALUES; ++value) {
    counts[value] = rank += counts[value];
  }
}
