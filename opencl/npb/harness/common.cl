// Code shared by EP, IS, CG, MG and FT. The host defines GROUP, the number of items in a work-group.

#define GROUP_KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))

// A sum over a group takes two rounds, and so only two barriers. `scratch` must hold SCRATCH values.
#define TEAMS (GROUP < 16 ? GROUP : 16)
#define SCRATCH (GROUP + TEAMS)

// The same random number generator as in random.hpp.
#define RANDOM_MULTIPLIER 1220703125UL

ulong random_jump(ulong steps) {
  ulong jump = 1;
  for (ulong square = RANDOM_MULTIPLIER; steps != 0; steps /= 2, square *= square) {
    jump *= steps % 2 == 1 ? square : 1;
  }
  return jump;
}

ulong random_state(ulong seed, ulong position) { return (seed << 18) * random_jump(position); }

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

double random_value(ulong state) { return as_double(state >> 12 | as_ulong(1.0)) - 1; }

// Returns the group's sum to every item. The terms are added in a fixed order.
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

// Stores the group's sum as its element of `parts`.
void store_part(local double* scratch, global double* parts, double value) {
  const double sum = group_sum(scratch, value);
  if (get_local_id(0) == 0) {
    parts[get_group_id(0)] = sum;
  }
}
#endif
