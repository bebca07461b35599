// IS for a GPU: one group sorts a tile, and one ranks a bucket, both with atomics in local memory.

#define QUADS_PER_ITEM (TILE_KEYS / GROUP / 4)
#define TEAM_SIZE (GROUP / TEAMS)

// Replaces the counts by their inclusive or exclusive prefix sums.
void scan_in_group(local uint* counts, uint length, local uint* scratch, bool is_inclusive) {
  const uint item = get_local_id(0);
  // An odd share keeps neighbouring items in different banks.
  const uint share = (length + GROUP - 1) / GROUP | 1;
  const uint first = min(item * share, length);
  const uint end = min(first + share, length);
  uint own = 0;
  for (uint index = first; index < end; ++index) {
    own += counts[index];
  }
  scratch[item] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint sum = 0;
  for (uint member = item / TEAM_SIZE * TEAM_SIZE; member < item; ++member) {
    sum += scratch[member];
  }
  if (item % TEAM_SIZE == TEAM_SIZE - 1) {
    scratch[GROUP + item / TEAM_SIZE] = sum + own;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint team = 0; team < item / TEAM_SIZE; ++team) {
    sum += scratch[GROUP + team];
  }
  for (uint index = first; index < end; ++index) {
    const uint count = counts[index];
    counts[index] = is_inclusive ? sum + count : sum;
    sum += count;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

void place(uint key, local uint* cursors, local ushort* sorted) {
  sorted[atomic_inc(cursors + (key >> LOW_BITS))] = key % BUCKET_VALUES;
}

GROUP_KERNEL void sort_tiles(global const uint4* restrict keys, global uint4* restrict low_bits,
                             global ushort* restrict all_starts) {
  local uint cursors[BUCKETS];
  local uint scratch[SCRATCH];
  local uint4 sorted[TILE_KEYS / 8];
  const uint item = get_local_id(0);
  const uint tile = get_group_id(0);

  uint4 own[QUADS_PER_ITEM];
#pragma unroll
  for (uint quad = 0; quad < QUADS_PER_ITEM; ++quad) {
    own[quad] = keys[tile * (TILE_KEYS / 4) + quad * GROUP + item];
  }
  for (uint bucket = item; bucket < BUCKETS; bucket += GROUP) {
    cursors[bucket] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint quad = 0; quad < QUADS_PER_ITEM; ++quad) {
    atomic_inc(cursors + (own[quad].x >> LOW_BITS));
    atomic_inc(cursors + (own[quad].y >> LOW_BITS));
    atomic_inc(cursors + (own[quad].z >> LOW_BITS));
    atomic_inc(cursors + (own[quad].w >> LOW_BITS));
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  scan_in_group(cursors, BUCKETS, scratch, false);
#pragma unroll
  for (uint quad = 0; quad < QUADS_PER_ITEM; ++quad) {
    place(own[quad].x, cursors, (local ushort*)sorted);
    place(own[quad].y, cursors, (local ushort*)sorted);
    place(own[quad].z, cursors, (local ushort*)sorted);
    place(own[quad].w, cursors, (local ushort*)sorted);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  // Each cursor now points to the start of the next bucket. The first bucket's start stays zero.
  for (uint bucket = item; bucket < BUCKETS; bucket += GROUP) {
    all_starts[tile * (BUCKETS + 1) + bucket + 1] = cursors[bucket];
  }
  for (uint octet = item; octet < TILE_KEYS / 8; octet += GROUP) {
    low_bits[tile * (TILE_KEYS / 8) + octet] = sorted[octet];
  }
}

// `offset` is the first key's index in the bucket's part of a tile. It underflows for keys before that part.
void count_pair(uint pair, uint offset, uint length, local uint* counts) {
  const ushort2 values = as_ushort2(pair);
  if (offset < length) {
    atomic_inc(counts + values.x);
  }
  if (offset + 1 < length) {
    atomic_inc(counts + values.y);
  }
}

// READERS items share the bucket's part of each tile, and read it in aligned runs of eight keys.
GROUP_KERNEL void rank_buckets(global const uint4* restrict low_bits,
                               global const ushort* restrict all_starts, global uint* restrict ranks) {
  local uint counts[BUCKET_VALUES];
  local uint scratch[SCRATCH];
  const uint item = get_local_id(0);
  // Buckets are taken from the middle outwards, so that the fullest ones start first.
  const uint turn = get_group_id(0);
  const uint bucket = turn % 2 == 0 ? BUCKETS / 2 + turn / 2 : BUCKETS / 2 - 1 - turn / 2;

  for (uint value = item; value < BUCKET_VALUES; value += GROUP) {
    counts[value] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  uint smaller_keys = 0;
  for (uint tile = item / READERS; tile < TILES; tile += GROUP / READERS) {
    const uint start = all_starts[tile * (BUCKETS + 1) + bucket];
    const uint end = all_starts[tile * (BUCKETS + 1) + bucket + 1];
    smaller_keys += start;
    for (uint octet = start / 8 + item % READERS; octet * 8 < end; octet += READERS) {
      const uint4 pairs = low_bits[tile * (TILE_KEYS / 8) + octet];
      const uint offset = octet * 8 - start;
      count_pair(pairs.x, offset, end - start, counts);
      count_pair(pairs.y, offset + 2, end - start, counts);
      count_pair(pairs.z, offset + 4, end - start, counts);
      count_pair(pairs.w, offset + 6, end - start, counts);
    }
  }
  if (item % READERS == 0) {
    atomic_add(counts, smaller_keys);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  scan_in_group(counts, BUCKET_VALUES, scratch, true);
  for (uint value = item; value < BUCKET_VALUES; value += GROUP) {
    ranks[bucket * BUCKET_VALUES + value] = counts[value];
  }
}
