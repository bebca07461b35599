// The midpoint rule for 4 / (1 + x^2) from 0 to 1. Each item takes one slice, and the slices add up to pi.
kernel void integrate(global real* slices) {
  const real width = 1 / (real)get_global_size(0);
  const real strip = width / STRIPS;
  const real start = get_global_id(0) * width;
  const real8 middles = (real8)(0.5F, 1.5F, 2.5F, 3.5F, 4.5F, 5.5F, 6.5F, 7.5F);
  real8 sums = 0;
  for (int first = 0; first < STRIPS; first += 8) {
    const real8 x = start + (middles + (real)first) * strip;
    sums += 4 / (1 + x * x);
  }
  sums.lo += sums.hi;
  slices[get_global_id(0)] = (sums.s0 + sums.s1 + sums.s2 + sums.s3) * strip;
}
