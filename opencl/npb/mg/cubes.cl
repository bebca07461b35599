// The parts of MG that the CPU and GPU variants share.

// Returns the start of a row in a periodic cube. The indices may have underflowed below zero.
uint row_at(uint side, uint y, uint z) { return ((z & (side - 1)) * side + (y & (side - 1))) * side; }

// Each group sums the squares of `length` pairs of values.
GROUP_KERNEL void add_squares(global const double2* restrict cube, global double* restrict parts,
                              uint length) {
  local double scratch[SCRATCH];
  double2 sums = 0;
#pragma unroll 4
  for (uint pair = get_local_id(0); pair < length; pair += GROUP) {
    const double2 values = cube[get_group_id(0) * length + pair];
    sums += values * values;
  }
  store_part(scratch, parts, sums.x + sums.y);
}
