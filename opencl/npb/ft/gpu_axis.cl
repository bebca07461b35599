// FT for a GPU: the transform along one axis, whose LENGTH points lie STRIDE apart. It reads and writes each
// point once. A group takes LINES neighbouring lines, and each item holds eight points of a line in
// registers. Between the stages of Stockham's algorithm, items exchange points through local memory.

#define ITEMS_PER_LINE (LENGTH / 8)
#define LINES (GROUP / ITEMS_PER_LINE)
// The last stage has whatever radix remains after the radix-8 stages.
#define LAST_RADIX (LENGTH > 64 ? LENGTH / 64 : LENGTH / 8)
// A gap after every eight points spreads them over the banks.
#define PADDED(index) ((index) + (index) / 8)

// Neighbouring items take neighbouring addresses.
#if STRIDE == 1
#define OWN_LINE (get_local_id(0) / ITEMS_PER_LINE)
#define OWN_PLACE (get_local_id(0) % ITEMS_PER_LINE)
#define SLOT(index) ((uint)OWN_LINE * PADDED(LENGTH) + PADDED(index))
#else
#define OWN_LINE (get_local_id(0) % LINES)
#define OWN_PLACE (get_local_id(0) / LINES)
#define SLOT(index) (PADDED(index) * LINES + (uint)OWN_LINE)
#endif

#define INLINE __attribute__((always_inline))

double2 times(double2 a, double2 b) { return (double2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
double2 times_i(double2 a) { return (double2)(-a.y, a.x); }

INLINE void transform_2(double2* a, double2* b) {
  const double2 difference = *a - *b;
  *a += *b;
  *b = difference;
}

// Transforms v[0], v[2], v[4] and v[6].
INLINE void transform_4(double2* v) {
  transform_2(v, v + 4);
  transform_2(v + 2, v + 6);
  const double2 odd_sum = v[2];
  const double2 even_difference = v[4];
  const double2 odd_difference = times_i(v[6]);
  v[4] = v[0] - odd_sum;
  v[0] += odd_sum;
  v[2] = even_difference + odd_difference;
  v[6] = even_difference - odd_difference;
}

INLINE void transform_8(double2* v) {
  transform_4(v);
  transform_4(v + 1);
  const double2 even[4] = {v[0], v[2], v[4], v[6]};
  const double2 odd[4] = {v[1], (v[3] + times_i(v[3])) * M_SQRT1_2, times_i(v[5]),
                          (times_i(v[7]) - v[7]) * M_SQRT1_2};
#pragma unroll
  for (uint k = 0; k < 4; ++k) {
    v[k] = even[k] + odd[k];
    v[k + 4] = even[k] - odd[k];
  }
}

// Joins `radix` transforms of `done` points each. An item does 8 / radix such butterflies.
INLINE void join(double2* v, global const Tables* tables, uint radix, uint done) {
  const uint butterflies = 8 / radix;
#pragma unroll
  for (uint k = 1; k < 8; ++k) {
    const uint mode = ((uint)OWN_PLACE + k % butterflies * ITEMS_PER_LINE) % done;
    if (k >= butterflies) {
      v[k] = times(v[k], tables->roots[k / butterflies * mode * (LONGEST_LINE / (radix * done))]);
    }
  }
  if (radix == 8) {
    transform_8(v);
  } else if (radix == 4) {
    transform_4(v);
    transform_4(v + 1);
  } else {
#pragma unroll
    for (uint k = 0; k < 4; ++k) {
      transform_2(v + k, v + k + 4);
    }
  }
}

// Exchanges points after a stage that joined transforms of `done` points. The real and imaginary parts are
// exchanged in turn, which lets twice as many lines share the local memory.
INLINE void exchange(double2* v, local double* slots, uint done) {
  const uint place = OWN_PLACE;
  const uint first = place / done * done * 8 + place % done;
#pragma unroll
  for (uint part = 0; part < 2; ++part) {
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (uint k = 0; k < 8; ++k) {
      slots[SLOT(first + k * done)] = v[k].x;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (uint k = 0; k < 8; ++k) {
      v[k] = (double2)(v[k].y, slots[SLOT(place + k * ITEMS_PER_LINE)]);
    }
  }
}

// Time zero is the forward transform. Later times are inverse transforms, made by conjugating the input and
// the output. The pass along x also applies the decay.
GROUP_KERNEL void transform_axis(global const double2* from, global double2* to,
                                 global const Tables* restrict tables, uint time) {
  local double slots[LINES * PADDED(LENGTH)];
  const uint line = get_group_id(0) * LINES + OWN_LINE;
  const uint place = OWN_PLACE;
  const uint first = line / STRIDE * STRIDE * LENGTH + line % STRIDE + place * STRIDE;
  const double sign = time == 0 ? 1 : -1;

  double2 v[8];
#pragma unroll
  for (uint k = 0; k < 8; ++k) {
    v[k] = from[first + k * ITEMS_PER_LINE * STRIDE];
    v[k].y *= sign;
  }
#if STRIDE == 1
  const double across = decay_of(tables, time, line % NY, NY) * decay_of(tables, time, line / NY, NZ);
#pragma unroll
  for (uint k = 0; k < 8; ++k) {
    v[k] *= across * decay_of(tables, time, place + k * ITEMS_PER_LINE, NX);
  }
#endif

  transform_8(v);
  exchange(v, slots, 1);
#if LENGTH > 64
  join(v, tables, 8, 8);
  exchange(v, slots, 8);
#endif
  join(v, tables, LAST_RADIX, LENGTH / LAST_RADIX);

#pragma unroll
  for (uint k = 0; k < 8; ++k) {
    to[first + k * ITEMS_PER_LINE * STRIDE] = (double2)(v[k].x, sign * v[k].y);
  }
}
