// MG for a GPU. Each item takes two neighbours along x, so that every access is 16 bytes wide.

double2 pair_at(global const double* cube, uint index) { return *(global const double2*)(cube + index); }

// One plane's contribution to the stencil in that plane, and to the stencils in the planes on either side.
typedef struct {
  double2 own;
  double2 beside;
} Plane;

// Returns a pair of values with its left and right neighbours.
double4 four_at(global const double* cube, uint side, uint x, uint row) {
  return (double4)(cube[row + ((x - 1) & (side - 1))], pair_at(cube, row + x),
                   cube[row + ((x + 2) & (side - 1))]);
}

Plane plane_at(global const double* cube, double4 weights, uint side, uint x, uint y, uint z) {
  const double4 middle = four_at(cube, side, x, row_at(side, y, z));
  const double4 outer =
      four_at(cube, side, x, row_at(side, y - 1, z)) + four_at(cube, side, x, row_at(side, y + 1, z));
  const double2 centre = middle.s12;
  const double2 faces = middle.s01 + middle.s23 + outer.s12;
  const double2 edges = outer.s01 + outer.s23;
  const Plane plane = {weights.s0 * centre + weights.s1 * faces + weights.s2 * edges,
                       weights.s1 * centre + weights.s2 * faces + weights.s3 * edges};
  return plane;
}

// Computes out = base + the stencil of `in`. An item moves through its planes, and reads each only once.
kernel void add_stencil(global const double* restrict in, global const double* base, global double* out,
                        double4 weights, uint side) {
  const uint depth = side / (uint)get_global_size(2);
  const uint x = 2 * get_global_id(0);
  const uint y = get_global_id(1);
  const uint first = get_global_id(2) * depth;
  if (x >= side || y >= side) {
    return;
  }
  double2 from_below = plane_at(in, weights, side, x, y, first - 1).beside;
  Plane here = plane_at(in, weights, side, x, y, first);
  for (uint z = first; z < first + depth; ++z) {
    const uint index = row_at(side, y, z) + x;
    const double2 start = pair_at(base, index);
    const Plane above = plane_at(in, weights, side, x, y, z + 1);
    *(global double2*)(out + index) = start + (from_below + here.own + above.beside);
    from_below = here.beside;
    here = above;
  }
}

// Each item computes one coarse point. The stencil is (1/2, 1, 1/2) along each axis, divided by two.
kernel void restrict_cube(global const double* restrict fine, global double* restrict coarse,
                          uint coarse_side) {
  const uint side = 2 * coarse_side;
  const uint x = get_global_id(0);
  const uint y = get_global_id(1);
  const uint z = get_global_id(2);
  if (x >= coarse_side || y >= coarse_side) {
    return;
  }
  double sum = 0;
#pragma unroll
  for (uint k = 0; k < 3; ++k) {
#pragma unroll
    for (uint j = 0; j < 3; ++j) {
      const uint row = row_at(side, 2 * y + j, 2 * z + k);
      const double2 pair = pair_at(fine, row + 2 * x);
      const double along_x = pair.y + (pair.x + fine[row + ((2 * x + 2) & (side - 1))]) / 2;
      sum += (j == 1 ? 1 : 0.5) * (k == 1 ? 1 : 0.5) * along_x;
    }
  }
  coarse[row_at(coarse_side, y, z) + x] = sum / 2;
}

// Each item takes one coarse point, and computes the cube of eight fine points whose last corner it is.
kernel void prolong_cube(global const double* restrict coarse, global double2* restrict fine,
                         uint coarse_side, uint is_added) {
  const uint x = get_global_id(0);
  const uint y = get_global_id(1);
  const uint z = get_global_id(2);
  if (x >= coarse_side || y >= coarse_side) {
    return;
  }
  double2 start[4];
  double2 pairs[4];
#pragma unroll
  for (uint corner = 0; corner < 4; ++corner) {
    const uint row = row_at(coarse_side, y + corner % 2 - 1, z + corner / 2 - 1);
    const double own = coarse[row + x];
    pairs[corner] = (double2)((coarse[row + ((x - 1) & (coarse_side - 1))] + own) / 2, own);
    start[corner] =
        is_added ? fine[row_at(2 * coarse_side, 2 * y + corner % 2, 2 * z + corner / 2) / 2 + x] : 0;
  }
  pairs[0] = (pairs[0] + pairs[1]) / 2;
  pairs[2] = (pairs[2] + pairs[3]) / 2;
  pairs[0] = (pairs[0] + pairs[2]) / 2;
  pairs[1] = (pairs[1] + pairs[3]) / 2;
#pragma unroll
  for (uint corner = 0; corner < 4; ++corner) {
    fine[row_at(2 * coarse_side, 2 * y + corner % 2, 2 * z + corner / 2) / 2 + x] =
        start[corner] + pairs[corner];
  }
}
