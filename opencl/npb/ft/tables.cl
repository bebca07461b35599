// FT's tables, as problem.hpp lays them out.

typedef struct {
  double2 roots[LONGEST_LINE];
  double decay[MOST_TIMES + 1][LONGEST_LINE / 2 + 1];
  uint reversed[LONGEST_LINE];
} Tables;

// Returns the decay factor along one axis.
double decay_of(global const Tables* tables, uint time, uint index, uint length) {
  return tables->decay[time][min(index, length - index)];
}
