// MG for a CPU. An item takes a strip of rows through some planes. As in host.cpp, each operator first
// combines whole rows across y and z, and then takes neighbours along the combined row.

#define FOR_OWN_ROWS(y, z, side)                                              \
  for (uint z = get_global_id(2) * ((side) / get_global_size(2)), planes = 0; \
       planes < (side) / get_global_size(2); ++z, ++planes)                   \
    for (uint y = get_global_id(1) * ((side) / get_global_size(1)), rows = 0; \
         rows < (side) / get_global_size(1); ++y, ++rows)

// A row and its eight neighbouring rows: the centre, then four faces, then four edges.
typedef struct {
  global const double* rows[9];
} Neighbours;

Neighbours neighbours_of(global const double* cube, uint side, uint y, uint z) {
  const Neighbours found = {{cube + row_at(side, y, z), cube + row_at(side, y - 1, z),
                             cube + row_at(side, y + 1, z), cube + row_at(side, y, z - 1),
                             cube + row_at(side, y, z + 1), cube + row_at(side, y - 1, z - 1),
                             cube + row_at(side, y + 1, z - 1), cube + row_at(side, y - 1, z + 1),
                             cube + row_at(side, y + 1, z + 1)}};
  return found;
}

double four_rows(global const double* const* rows, size_t x) {
  return (rows[0][x] + rows[1][x]) + (rows[2][x] + rows[3][x]);
}

// Computes out = base + the stencil of `in`.
kernel void add_stencil(global const double* restrict in, global const double* base, global double* out,
                        double4 weights, uint side) {
  double level[TOP_SIDE];
  double sideways[TOP_SIDE + 2];
  FOR_OWN_ROWS(y, z, side) {
    const Neighbours near = neighbours_of(in, side, y, z);
    global const double* from = base + row_at(side, y, z);
    global double* to = out + row_at(side, y, z);
#pragma clang loop vectorize(assume_safety)
    for (size_t x = 0; x < side; ++x) {
      const double centre = near.rows[0][x];
      const double faces = four_rows(near.rows + 1, x);
      const double edges = four_rows(near.rows + 5, x);
      level[x] = from[x] + weights.s0 * centre + weights.s1 * faces + weights.s2 * edges;
      sideways[x + 1] = weights.s1 * centre + weights.s2 * faces + weights.s3 * edges;
    }
    sideways[0] = sideways[side];
    sideways[side + 1] = sideways[1];
#pragma clang loop vectorize(assume_safety)
    for (size_t x = 0; x < side; ++x) {
      to[x] = level[x] + (sideways[x] + sideways[x + 2]);
    }
  }
}

kernel void restrict_cube(global const double* restrict fine, global double* restrict coarse,
                          uint coarse_side) {
  double merged[TOP_SIDE + 1];
  const uint side = 2 * coarse_side;
  FOR_OWN_ROWS(y, z, coarse_side) {
    const Neighbours near = neighbours_of(fine, side, 2 * y + 1, 2 * z + 1);
    global double* to = coarse + row_at(coarse_side, y, z);
#pragma clang loop vectorize(assume_safety)
    for (size_t x = 0; x < side; ++x) {
      merged[x] = near.rows[0][x] / 2 + four_rows(near.rows + 1, x) / 4 + four_rows(near.rows + 5, x) / 8;
    }
    merged[side] = merged[0];
#pragma clang loop vectorize(assume_safety)
    for (size_t x = 0; x < coarse_side; ++x) {
      to[x] = merged[2 * x + 1] + (merged[2 * x] + merged[2 * x + 2]) / 2;
    }
  }
}

kernel void prolong_cube(global const double* restrict coarse, global double2* restrict fine,
                         uint coarse_side, uint is_added) {
  double merged[TOP_SIDE / 2 + 1];
  FOR_OWN_ROWS(y, z, 2 * coarse_side) {
    global const double* const near[4] = {coarse + row_at(coarse_side, (y - 1) / 2, (z - 1) / 2),
                                          coarse + row_at(coarse_side, y / 2, (z - 1) / 2),
                                          coarse + row_at(coarse_side, (y - 1) / 2, z / 2),
                                          coarse + row_at(coarse_side, y / 2, z / 2)};
    global double2* to = fine + row_at(2 * coarse_side, y, z) / 2;
#pragma clang loop vectorize(assume_safety)
    for (size_t x = 0; x < coarse_side; ++x) {
      merged[x + 1] = four_rows(near, x) / 4;
    }
    merged[0] = merged[coarse_side];
    for (size_t x = 0; x < coarse_side; ++x) {
      to[x] = (is_added ? to[x] : 0) + (double2)((merged[x] + merged[x + 1]) / 2, merged[x + 1]);
    }
  }
}
