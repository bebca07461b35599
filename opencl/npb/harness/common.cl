// What the five kernels' programs share. The host defines GROUP, the number of items in a work-group.

#define GROUP_KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))

// Sums over a group go in two rounds, so that they need only two barriers. `scratch` holds SCRATCH values.
#define TEAMS (GROUP < 16 ? GROUP : 16)
#define SCRATCH (GROUP + TEAMS)

// The random stream, as in random.hpp.
#define RANDOM_MULTIPLIER 1220703125UL

ulong random_jump(ulong places) {
  ulong jump = 1;
  for (ulong square = RANDOM_MULTIPLIER; places != 0; places /= 2, square *= square) {
    jump *= places % 2 == 1 ? square : 1;
  }
  return jump;
}

ulong random_state(ulong seed, ulong place) { return (seed << 18) * random_jump(place); }

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

double random_value(ulong state) { return as_double(state >> 12 | as_ulong(1.0)) - 1; }

// Every item gets the sum, which is taken in a fixed order.
double group_sum(local double* scratch, double value) {
#if GROUP == 1
  return value;
#else
  const uint item = get_local_id(0);
  scratch[item] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < TEAMS) {
    double part = 0;
    for (uint member = 0; member < GROUP / TEAMS; ++member) {
      part += scratch[member * TEAMS + item];
    }
    scratch[GROUP + item] = part;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  double sum = 0;
  for (uint team = 0; team < TEAMS; ++team) {
    sum += scratch[GROUP + team];
  }
  return sum;
#endif
}
#endif
