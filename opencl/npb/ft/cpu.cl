// FT for a CPU, with the layout of host.cpp. A cell holds one point of eight lines, real parts first. Each
// item takes an equal share of the planes or columns, and has its own scratch line in `lines`.

typedef double16 Cell;

#define COLUMNS (NX * NY / 8)
#define PLANE_CELLS (COLUMNS + 1)
#define FOR_OWN(index, count)                                              \
  for (size_t index = get_global_id(0) * (count) / get_global_size(0),     \
              end = (get_global_id(0) + 1) * (count) / get_global_size(0); \
       index < end; ++index)

Cell times(Cell a, double2 root) {
  return (Cell)(a.lo * root.x - a.hi * root.y, a.lo * root.y + a.hi * root.x);
}

// Transforms by radix-4 decimation in frequency, which leaves the modes in bit-reversed order.
void transform(global Cell* restrict line, uint length, global const Tables* restrict tables) {
  uint span = length;
  for (; span >= 4; span /= 4) {
    const size_t quarter = span / 4;
    const size_t root_spacing = LONGEST_LINE / span;
    for (uint first = 0; first < length; first += span) {
      for (size_t k = 0; k < quarter; ++k) {
        global Cell* cells = line + first + k;
        const Cell even_sum = cells[0] + cells[2 * quarter];
        const Cell even_difference = cells[0] - cells[2 * quarter];
        const Cell odd_sum = cells[quarter] + cells[3 * quarter];
        const Cell difference = cells[quarter] - cells[3 * quarter];
        const Cell odd_difference = (Cell)(-difference.hi, difference.lo);
        cells[0] = even_sum + odd_sum;
        cells[quarter] = times(even_sum - odd_sum, tables->roots[2 * k * root_spacing]);
        cells[2 * quarter] = times(even_difference + odd_difference, tables->roots[k * root_spacing]);
        cells[3 * quarter] = times(even_difference - odd_difference, tables->roots[3 * k * root_spacing]);
      }
    }
  }
  for (uint first = 0; span == 2 && first < length; first += 2) {
    const Cell difference = line[first] - line[first + 1];
    line[first] += line[first + 1];
    line[first + 1] = difference;
  }
}

// The backward transform is the forward one, read from the other end.
Cell mode_of(global const Cell* line, uint length, global const Tables* tables, uint index, bool is_forward) {
  return line[tables->reversed[(is_forward ? index : (length - index) & (length - 1)) *
                               (LONGEST_LINE / length)]];
}

size_t cell_in_plane(uint x, uint y) { return y / 8 * NX + x / 8 * 8 + y % 8; }

// Exchanges the cells and the lanes of each square in a row, by perfect shuffles.
void transpose_squares(global Cell* row) {
  for (global Cell* square = row; square < row + NX; square += 8) {
#pragma unroll
    for (uint round = 0; round < 3; ++round) {
      Cell shuffled[8];
#pragma unroll
      for (uint cell = 0; cell < 4; ++cell) {
        shuffled[cell] = (Cell)(square[2 * cell].lo.even, square[2 * cell + 1].lo.even,
                                square[2 * cell].hi.even, square[2 * cell + 1].hi.even);
        shuffled[cell + 4] = (Cell)(square[2 * cell].lo.odd, square[2 * cell + 1].lo.odd,
                                    square[2 * cell].hi.odd, square[2 * cell + 1].hi.odd);
      }
#pragma unroll
      for (uint cell = 0; cell < 8; ++cell) {
        square[cell] = shuffled[cell];
      }
    }
  }
}

void along_x(global Cell* row, global Cell* line, global const Tables* tables, bool is_forward) {
  for (uint x = 0; x < NX; ++x) {
    line[x] = row[x];
  }
  transform(line, NX, tables);
  for (uint x = 0; x < NX; ++x) {
    row[x] = mode_of(line, NX, tables, x, is_forward);
  }
}

void along_y(global Cell* plane, global Cell* line, global const Tables* tables, bool is_forward) {
  for (uint x = 0; x < NX; x += 8) {
    for (uint y = 0; y < NY; ++y) {
      line[y] = plane[cell_in_plane(x, y)];
    }
    transform(line, NY, tables);
    for (uint y = 0; y < NY; ++y) {
      plane[cell_in_plane(x, y)] = mode_of(line, NY, tables, y, is_forward);
    }
  }
}

kernel void draw_planes_forward(global Cell* field, global Cell* lines, global const Tables* tables) {
  global Cell* line = lines + get_global_id(0) * LONGEST_LINE;
  FOR_OWN(z, NZ) {
    global Cell* plane = field + z * PLANE_CELLS;
    ulong state = random_state(SEED, 2UL * z * NX * NY);
    for (uint y = 0; y < NY; ++y) {
      for (uint x = 0; x < NX; ++x) {
        global double* parts = (global double*)(plane + cell_in_plane(x, y)) + x % 8;
        parts[0] = random_value(state *= RANDOM_MULTIPLIER);
        parts[8] = random_value(state *= RANDOM_MULTIPLIER);
      }
    }
    along_y(plane, line, tables, true);
    for (global Cell* row = plane; row < plane + COLUMNS; row += NX) {
      transpose_squares(row);
      along_x(row, line, tables, true);
    }
  }
}

kernel void columns_forward(global const Cell* field, global Cell* modes, global Cell* lines,
                            global const Tables* tables) {
  global Cell* line = lines + get_global_id(0) * LONGEST_LINE;
  FOR_OWN(column, COLUMNS) {
    for (size_t z = 0; z < NZ; ++z) {
      line[z] = field[z * PLANE_CELLS + column];
    }
    transform(line, NZ, tables);
    for (uint z = 0; z < NZ; ++z) {
      modes[column * NZ + z] = mode_of(line, NZ, tables, z, true);
    }
  }
}

kernel void decay_columns_back(global Cell* field, global const Cell* modes, global Cell* lines,
                               global const Tables* tables, uint time) {
  global Cell* line = lines + get_global_id(0) * LONGEST_LINE;
  FOR_OWN(column, COLUMNS) {
    double lanes[8];
    for (uint lane = 0; lane < 8; ++lane) {
      lanes[lane] =
          decay_of(tables, time, column % NX, NX) * decay_of(tables, time, column / NX * 8 + lane, NY);
    }
    const double8 across = vload8(0, lanes);
    for (uint z = 0; z < NZ; ++z) {
      const double8 factor = across * decay_of(tables, time, z, NZ);
      line[z] = modes[column * NZ + z] * (Cell)(factor, factor);
    }
    transform(line, NZ, tables);
    for (size_t z = 0; z < NZ; ++z) {
      field[z * PLANE_CELLS + column] = mode_of(line, NZ, tables, z, false);
    }
  }
}

kernel void planes_back(global Cell* field, global Cell* lines, global const Tables* tables) {
  global Cell* line = lines + get_global_id(0) * LONGEST_LINE;
  FOR_OWN(z, NZ) {
    global Cell* plane = field + z * PLANE_CELLS;
    for (global Cell* row = plane; row < plane + COLUMNS; row += NX) {
      along_x(row, line, tables, false);
      transpose_squares(row);
    }
    along_y(plane, line, tables, false);
  }
}

kernel void add_checksum(global const Cell* field, global double2* checksums, uint time) {
  double2 sum = 0;
  for (uint point = 1; point <= CHECKSUM_POINTS; ++point) {
    global const Cell* cell =
        field + (size_t)(5 * point % NZ) * PLANE_CELLS + cell_in_plane(point % NX, 3 * point % NY);
    global const double* parts = (global const double*)cell + point % 8;
    sum += (double2)(parts[0], parts[8]);
  }
  checksums[time - 1] = sum;
}
