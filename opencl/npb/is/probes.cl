// These kernels overwrite two of IS's keys before each ranking, and read the probes' ranks after it.

#define BUCKET_VALUES (1 << LOW_BITS)

kernel void overwrite_keys(global uint* keys, uint iteration) {
  keys[iteration] = iteration;
  keys[iteration + ITERATIONS] = BUCKETS * BUCKET_VALUES - iteration;
}

kernel void probe_ranks(global const uint* keys, global const uint* ranks, global const uint* positions,
                        global uint* probed, uint iteration) {
  const uint probe = get_global_id(0);
  probed[(iteration - 1) * get_global_size(0) + probe] = ranks[keys[positions[probe]] - 1];
}
