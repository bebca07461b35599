// The solves of BT and SP on a GPU: a work-item for each line, in groups of GROUP_LINES.
//
// Writing every eliminated equation to memory and reading it back would take longer than the arithmetic. So
// the forward pass stores only a restart point for each segment of SEGMENT_POINTS points. The backward pass
// eliminates each segment again, into local memory, and substitutes from there.

/// One point of each of a group's lines. It holds u and w, then the equation, and then the solution.
typedef struct {
  double at[equation_size][GROUP_LINES];
  /// The padding puts the points of one line into different memory banks.
  double padding[BANKS / SEGMENT_POINTS];
} Slot;
enum { u_entries = 0, w_entries = components, solution_entries = 0 };

FUNCTION Five five_in(__local const Slot* slot, int entries, int member) {
  Five five;
  UNROLLED for (int m = 0; m < components; ++m) { five.at[m] = slot->at[entries + m][member]; }
  return five;
}

FUNCTION void put_five(__local Slot* slot, int entries, int member, Five five) {
  UNROLLED for (int m = 0; m < components; ++m) { slot->at[entries + m][member] = five.at[m]; }
}

FUNCTION int own_member(void) { return (int)get_local_id(0); }

typedef struct {
  int inner;
  int outer;
} Line;

/// Lines are numbered so that a group's lines fill whole bricks. The last ones may lie outside the interior.
FUNCTION Line line_of(Grid grid, int axis, int member) {
  const int number = (int)get_group_id(0) * GROUP_LINES + member;
  const int abreast = axis == z_axis ? brick_side : 1;
  const Line line = {1 + number / abreast % (grid.n - 2),
                     1 + number / abreast / (grid.n - 2) * abreast + number % abreast};
  return line;
}

/// A line outside the interior is mapped to the boundary, which never changes.
FUNCTION int point_offset(Grid grid, int axis, int member, int t) {
  const Line line = line_of(grid, axis, member);
  return offset_on_line(grid, axis, line.inner, min(line.outer, grid.n - 1), t);
}

FUNCTION Five own_state(Grid grid, int axis, __global const double* u, int t) {
  return load_five(grid, u + point_offset(grid, axis, own_member(), t), cells_of(1, 1));
}

typedef struct {
  int first;
  int length;
} Segment;

FUNCTION Segment segment_at(Grid grid, int number) {
  const int first = 1 + number * SEGMENT_POINTS;
  const Segment segment = {
      first, (grid.n - 2) % SEGMENT_POINTS == 0 ? SEGMENT_POINTS : min(SEGMENT_POINTS, grid.n - 1 - first)};
  return segment;
}

/// The point that a work-item copies between global and local memory in one of SEGMENT_POINTS turns.
typedef struct {
  int member;
  int point;
  int offset;
  bool exists;
} Transfer;

/// Each turn copies whole bricks. Along x and y, a brick has several points of one line, so the work-items
/// copy each other's points.
FUNCTION Transfer transfer_at(Grid grid, int axis, Segment segment, int turn) {
  const int member = axis == z_axis ? own_member() : (turn * GROUP_LINES + own_member()) / SEGMENT_POINTS;
  const int point = axis == z_axis ? turn : own_member() % SEGMENT_POINTS;
  const Transfer transfer = {member, point,
                             point_offset(grid, axis, member, segment.first + min(point, segment.length - 1)),
                             point < segment.length && is_inner(grid, line_of(grid, axis, member).outer)};
  return transfer;
}

FUNCTION void wait_for_transfers(int axis) {
  if (axis != z_axis) {
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
}

FUNCTION void read_segment(Grid grid, int axis, Segment segment, __global const double* u,
                           __global const double* w, __local Slot* slots) {
  wait_for_transfers(axis);
  UNROLLED for (int turn = 0; turn < SEGMENT_POINTS; ++turn) {
    const Transfer transfer = transfer_at(grid, axis, segment, turn);
    put_five(slots + transfer.point, u_entries, transfer.member,
             load_five(grid, u + transfer.offset, cells_of(1, 1)));
    put_five(slots + transfer.point, w_entries, transfer.member,
             load_five(grid, w + transfer.offset, cells_of(1, 1)));
  }
  wait_for_transfers(axis);
}

FUNCTION void write_segment(Grid grid, int axis, Segment segment, __global double* u, __global double* w,
                            __local const Slot* slots) {
  wait_for_transfers(axis);
  Five states[SEGMENT_POINTS];
  UNROLLED for (int turn = 0; turn < SEGMENT_POINTS; ++turn) {
    states[turn] = load_five(grid, u + transfer_at(grid, axis, segment, turn).offset, cells_of(1, 1));
  }
  UNROLLED for (int turn = 0; turn < SEGMENT_POINTS; ++turn) {
    const Transfer transfer = transfer_at(grid, axis, segment, turn);
    if (transfer.exists) {
      store_solution(grid, axis, u + transfer.offset, w + transfer.offset, cells_of(1, 1), states[turn],
                     five_in(slots + transfer.point, solution_entries, transfer.member));
    }
  }
}

/// `state_after` is the state at the point after the segment.
FUNCTION void eliminate_segment(Grid grid, int axis, Segment segment, Five state_after, Front* front,
                                __local Slot* slots, bool holds_equations) {
  ROLLED for (int point = 0; point < segment.length; ++point) {
    Five next_state = state_after;
    if (point + 1 < segment.length) {
      next_state = five_in(slots + point + 1, u_entries, own_member());
    }
    advance_front(grid, axis, segment.first + point, front, next_state,
                  five_in(slots + point, w_entries, own_member()));
    if (holds_equations) {
      UNROLLED for (int entry = 0; entry < equation_size; ++entry) {
        slots[point].at[entry][own_member()] = front->recent[0].at[entry];
      }
    }
  }
}

FUNCTION void substitute_segment(Segment segment, Five* next, Five* beyond, __local Slot* slots) {
  ROLLED for (int point = segment.length - 1; point >= 0; --point) {
    Equation equation;
    UNROLLED for (int entry = 0; entry < equation_size; ++entry) {
      equation.at[entry] = slots[point].at[entry][own_member()];
    }
    const Five x = substitute(equation, *next, *beyond);
    put_five(slots + point, solution_entries, own_member(), x);
    *beyond = *next;
    *next = x;
  }
}

FUNCTION int last_segment(Grid grid) { return (grid.n - 3) / SEGMENT_POINTS; }

FUNCTION void keep_restart(Store store, int number, const Front* front) {
  UNROLLED for (int back = 0; back < reach; ++back) {
    keep_equation(store, number * reach + back, front->recent[back]);
  }
}

FUNCTION void go_up(Grid grid, int axis, __global const double* u, __global const double* w, Store store,
                    __local Slot* slots) {
  Front front;
  place_front(&front, own_state(grid, axis, u, 0), own_state(grid, axis, u, 1));
  clear_front(&front);
  keep_restart(store, 0, &front);
  ROLLED for (int number = 0; number < last_segment(grid); ++number) {
    const Segment segment = segment_at(grid, number);
    const Five state_after = own_state(grid, axis, u, segment.first + segment.length);
    read_segment(grid, axis, segment, u, w, slots);
    eliminate_segment(grid, axis, segment, state_after, &front, slots, false);
    keep_restart(store, number + 1, &front);
  }
}

FUNCTION void go_down(Grid grid, int axis, __global double* u, __global double* w, Store store,
                      __local Slot* slots) {
  Five next = five_copies(0.0);
  Five beyond = next;
  // The solve along z changes u as it goes, so this is carried from segment to segment.
  Five state_after = own_state(grid, axis, u, grid.n - 1);
  ROLLED for (int number = last_segment(grid); number >= 0; --number) {
    const Segment segment = segment_at(grid, number);
    Front front;
    UNROLLED for (int back = 0; back < reach; ++back) {
      front.recent[back] = kept_equation(store, number * reach + back);
    }
    const Five state_before = own_state(grid, axis, u, segment.first - 1);
    read_segment(grid, axis, segment, u, w, slots);
    const Five first_state = five_in(slots, u_entries, own_member());
    place_front(&front, state_before, first_state);
    eliminate_segment(grid, axis, segment, state_after, &front, slots, true);
    substitute_segment(segment, &next, &beyond, slots);
    write_segment(grid, axis, segment, u, w, slots);
    state_after = first_state;
  }
}

FUNCTION void solve_own_line(int axis, __global double* u, __global double* w, __global double* restarts,
                             __local Slot* slots) {
  const Grid grid = THE_GRID;
  const int doubles_per_group = (last_segment(grid) + 1) * reach * equation_size * GROUP_LINES;
  const Store store = {restarts + get_group_id(0) * doubles_per_group + own_member(), GROUP_LINES};
  go_up(grid, axis, u, w, store, slots);
  go_down(grid, axis, u, w, store, slots);
}

#define LINE_KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_LINES, 1, 1))) void

LINE_KERNEL solve_x(__global double* restrict u, __global double* restrict w,
                    __global double* restrict restarts) {
  __local Slot slots[SEGMENT_POINTS];
  solve_own_line(x_axis, u, w, restarts, slots);
}

LINE_KERNEL solve_y(__global double* restrict u, __global double* restrict w,
                    __global double* restrict restarts) {
  __local Slot slots[SEGMENT_POINTS];
  solve_own_line(y_axis, u, w, restarts, slots);
}

LINE_KERNEL solve_z(__global double* restrict u, __global double* restrict w,
                    __global double* restrict restarts) {
  __local Slot slots[SEGMENT_POINTS];
  solve_own_line(z_axis, u, w, restarts, slots);
}
