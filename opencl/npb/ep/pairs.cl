// Each item draws its own range of EP's pairs, WIDTH at a time: one on a GPU, and a whole vector on a CPU.

#if WIDTH == 1
typedef double Reals;
typedef ulong Words;
#define as_reals as_double
#define to_words(reals) ((ulong)(uint)(reals))
#define lane_sum(values) (values)
#define lane_jumps() 1
// This is sqrt(a / t) without the division. Adding DBL_MIN keeps a = 0 from giving 0 * infinity.
#define root_of_ratio(a, t) ((a) * rsqrt(fma(a, t, DBL_MIN)))

// For each of ANCHORS numbers c from 1 towards 2, the table holds 1 / c and ln c.
#define ANCHOR_BITS 8
#define ANCHORS (1 << ANCHOR_BITS)

void fill_table(local double2* table) {
  for (uint anchor = get_local_id(0); anchor < ANCHORS; anchor += GROUP) {
    const double inverse = ANCHORS / (double)(ANCHORS + anchor);
    table[anchor] = (double2)(inverse, -log(inverse));
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// With t = 2^e c (1 + r) for the nearest c, five terms of ln(1 + r) reach double precision. The built-in
// logarithm takes three times the operations.
double logarithm(double t, local const double2* table) {
  const uint top = (uint)(as_ulong(t) >> 32) + (1 << (19 - ANCHOR_BITS));
  const int e = (int)(top >> 20) - 1023;
  const double2 anchor = table[(top >> (20 - ANCHOR_BITS)) % ANCHORS];
  const double r = fma(as_double(as_ulong(t) - ((ulong)e << 52)), anchor.x, -1.0);
  const double series = 1 + r * (-1.0 / 2 + r * (1.0 / 3 + r * (-1.0 / 4 + r * (1.0 / 5))));
  return fma(r, series, fma((double)e, M_LN2, anchor.y));
}
#else
typedef double8 Reals;
typedef ulong8 Words;
#define as_reals as_double8
#define to_words(reals) convert_ulong8(convert_int8(reals))
#define lane_sum(v) (v.s0 + v.s1 + v.s2 + v.s3 + v.s4 + v.s5 + v.s6 + v.s7)
#define root_of_ratio(a, t) sqrt((a) / (t))

Words lane_jumps() {
  return (Words)(1, random_jump(2), random_jump(4), random_jump(6), random_jump(8), random_jump(10),
                 random_jump(12), random_jump(14));
}

// A CPU uses no table, because that would need a scattered read for each lane.
#define ANCHORS 1
void fill_table(local double2* table) {}

// This is the series of host.cpp. The built-in logarithm handles special values too, but is much slower.
Reals logarithm(Reals t, local const double2* table) {
  const ulong least_m = as_ulong(M_SQRT1_2);
  const Words bits = as_ulong8(t) + (as_ulong(1.0) - least_m);
  const Reals e = as_reals(bits >> 52 | as_ulong(0x1p52)) - (0x1p52 + 1023);
  const Reals m = as_reals((bits & ((1UL << 52) - 1)) + least_m);
  const Reals s = (m - 1) / (m + 1);
  Reals series = 0;
#pragma unroll
  for (int term = 9; term >= 0; --term) {
    series = series * (s * s) + 2.0 / (2 * term + 1);
  }
  return e * M_LN2 + s * series;
}
#endif

#define SUMS 4

// Returns 2 r - 1 for the random number r, by first making a number between 2 and 4.
Reals centred(Words states) { return as_reals(states >> 12 | as_ulong(2.0)) - 3; }

// Adds to each group's tally: four sums, and a count for each ring.
GROUP_KERNEL void draw_pairs(global double* tallies, ulong first_pair, uint words) {
  local double scratch[SCRATCH];
  local double2 table[ANCHORS];
  fill_table(table);
  const ulong own_pair = first_pair + (ulong)get_global_id(0) * words * (PAIRS_PER_WORD * WIDTH);
  const ulong jump = random_jump(2 * WIDTH);
  Words states = random_state(SEED, 2 * own_pair + 1) * lane_jumps();
  Reals sums[SUMS] = {(Reals)0, (Reals)0, (Reals)0, (Reals)0};
  uint counts[RINGS] = {0};

  for (uint word = 0; word < words; ++word) {
    Words ring_counts = 0;
#pragma unroll 2
    for (uint pair = 0; pair < PAIRS_PER_WORD; ++pair) {
      const Reals p = centred(states);
      const Reals q = centred(states * RANDOM_MULTIPLIER);
      states *= jump;
      const Reals t = p * p + q * q;
      // A rejected pair is scaled to zero, so that there is no branch.
      const Reals any_logarithm = logarithm(t, table);
      const Reals radius_squared = t <= 1 ? -2 * any_logarithm : (Reals)0;
      const Reals scale = root_of_ratio(radius_squared, t);
      const Reals x = p * scale;
      const Reals y = q * scale;
      sums[0] += x;
      sums[1] += y;
      sums[2] += fabs(x);
      sums[3] += fabs(y);
      const Words ring = to_words(fabs(x) > fabs(y) ? fabs(x) : fabs(y));
      ring_counts += (t <= 1 ? (Words)1 : (Words)0) << ring * RING_COUNT_BITS;
    }
#pragma unroll
    for (uint ring = 0; ring < RINGS; ++ring) {
      const Words count = (ring_counts >> ring * RING_COUNT_BITS) & ((1 << RING_COUNT_BITS) - 1);
      counts[ring] += (uint)lane_sum(count);
    }
  }

  double tally[SUMS + RINGS];
#pragma unroll
  for (uint sum = 0; sum < SUMS; ++sum) {
    tally[sum] = lane_sum(sums[sum]);
  }
#pragma unroll
  for (uint ring = 0; ring < RINGS; ++ring) {
    tally[SUMS + ring] = counts[ring];
  }
  for (uint part = 0; part < SUMS + RINGS; ++part) {
    const double total = group_sum(scratch, tally[part]);
    if (get_local_id(0) == 0) {
      tallies[get_group_id(0) * (SUMS + RINGS) + part] += total;
    }
  }
}
