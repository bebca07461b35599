// FT's initial field and checksum, for a GPU. The points are stored with x varying fastest, then y, then z.

// An item draws every nth point, so that neighbours write neighbouring points.
GROUP_KERNEL void draw_field(global double2* field) {
  const uint items = get_global_size(0);
  const ulong jump = random_jump(2UL * items);
  ulong state = random_state(SEED, 2UL * get_global_id(0) + 1);
  for (uint point = get_global_id(0); point < NX * NY * NZ; point += items, state *= jump) {
    field[point] = (double2)(random_value(state), random_value(state * RANDOM_MULTIPLIER));
  }
}

GROUP_KERNEL void add_checksum(global const double2* field, global double2* checksums, uint time) {
  local double scratch[SCRATCH];
  double2 sum = 0;
  for (uint point = get_local_id(0) + 1; point <= CHECKSUM_POINTS; point += GROUP) {
    sum += field[point % NX + NX * (3 * point % NY + NY * (5 * point % NZ))];
  }
  sum.x = group_sum(scratch, sum.x);
  sum.y = group_sum(scratch, sum.y);
  if (get_local_id(0) == 0) {
    checksums[time - 1] = sum;
  }
}
