// Integer kernels, whose results must not depend on who runs which group.

size_t place(void) {
  size_t sum = 0;
  for (int axis = 2; axis >= 0; --axis) {
    sum = sum * get_global_size(axis) + get_global_id(axis) - get_global_offset(axis);
  }
  return sum;
}

size_t items(void) { return get_global_size(0) * get_global_size(1) * get_global_size(2); }

size_t in_group(void) {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

#define GROUP ((get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0))

uint mixed(uint sum, size_t value) { return (sum ^ (uint)value) * 16777619U + 1; }

/// Larger than any range, and a prime, so that multiplying by it shuffles one.
#define SHUFFLE 1000003UL

kernel void built_ins(global const uint* in, global uint* out, uint salt) {
  uint sum = mixed(in[place()] + salt, get_work_dim());
  for (uint axis = 0; axis < 3; ++axis) {
    sum = mixed(mixed(mixed(sum, get_global_id(axis)), get_global_size(axis)), get_global_offset(axis));
    sum = mixed(mixed(sum, get_local_id(axis)), get_local_size(axis));
    sum = mixed(mixed(sum, get_group_id(axis)), get_num_groups(axis));
  }
  out[place()] = sum;
}

kernel void gather(global const uint* in, global uint* out, uint salt) {
  out[place()] += in[(place() * SHUFFLE + salt) % items()];
}

kernel void scatter(constant uint* in, global uint* out, uint salt) {
  out[(place() * SHUFFLE + salt) % items()] = in[place() % 16] + place();
}

kernel void scatter_bytes(global uchar* in, global uchar* out, uint salt) {
  out[(place() * SHUFFLE + salt) % items()] = in[place()] + 1;
}

kernel void scatter_through_cast(global const uint* in, global uint* out, uint salt) {
  ((global ushort*)out)[(place() * SHUFFLE + salt) % items()] = in[place()];
}

void exchange(global uint* one, global uint* other) {
  const uint kept = *one;
  *one = *other;
  *other = kept;
}

kernel void swap_some(global uint* in, global uint* out, uint salt) {
  if (mixed(salt, place()) % 7 == 0) {
    exchange(in + place(), out + place());
  }
}

kernel void sum_groups(global const uint* in, global uint* out, uint salt, local uint* room) {
  local uint odd_ones;
  if (in_group() == 0) {
    odd_ones = salt;
  }
  room[in_group()] = in[place()];
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&odd_ones, room[in_group()] & 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (in_group() == 0) {
    uint sum = odd_ones;
    for (size_t item = 0; item < get_local_size(0) * get_local_size(1) * get_local_size(2); ++item) {
      sum = mixed(sum, room[item]);
    }
    out[GROUP] = sum;
  }
}

kernel void count(global const uint* in, global uint* out, uint salt) {
  atomic_add(out + in[place()] % 4, salt);
}

/// Takes as long as `salt` says.
kernel void grind(global const uint* in, global uint* out, uint salt) {
  uint sum = in[place()];
  for (uint turn = 0; turn < salt; ++turn) {
    sum = mixed(sum, turn);
  }
  out[place()] += sum;
}
