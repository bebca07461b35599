// MG, for any device.

// Where a row starts in a periodic cube. Indices may have wrapped round from below zero.
uint row_at(uint side, uint y, uint z) { return ((z & (side - 1)) * side + (y & (side - 1))) * side; }

// Each group takes `length` pairs.
GROUP_KERNEL void add_squares(global const double2* restrict cube, global double* restrict parts,
                              uint length) {
  local double scratch[SCRATCH];
  double2 sums = 0;
#pragma unroll 4
  for (uint pair = get_local_id(0); pair < length; pair += GROUP) {
    const double2 values = cube[get_group_id(0) * length + pair];
    sums += values * values;
  }
  const double sum = group_sum(scratch, sums.x + sums.y);
  if (get_local_id(0) == 0) {
    parts[get_group_id(0)] = sum;
  }
}
