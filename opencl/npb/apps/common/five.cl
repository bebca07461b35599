// Five components at LANES points at once. A Real is a double on a GPU, and a vector of them on a CPU.

typedef struct {
  Real at[components];
} Five;

FUNCTION Five five_of(Real a, Real b, Real c, Real d, Real e) {
  const Five five = {{a, b, c, d, e}};
  return five;
}

FUNCTION Five five_copies(double value) {
  const Real each = splat(value);
  return five_of(each, each, each, each, each);
}

/// Returns a + factor * b.
FUNCTION Five plus_scaled(Five a, double factor, Five b) {
  UNROLLED for (int m = 0; m < components; ++m) { a.at[m] += factor * b.at[m]; }
  return a;
}

/// The cells that fill a vector: `count` of them, `stride` apart. The other lanes hold arbitrary values.
typedef struct {
  int stride;
  int count;
} Cells;

FUNCTION Cells cells_of(int stride, int remaining) {
  const Cells cells = {stride, remaining < LANES ? remaining : LANES};
  return cells;
}

FUNCTION Real gather(GLOBAL const double* first, Cells cells) {
  double each[LANES];
  UNROLLED for (int lane = 0; lane < LANES; ++lane) {
    each[lane] = first[lane < cells.count ? lane * cells.stride : 0];
  }
  return from_each(each);
}

FUNCTION void scatter(GLOBAL double* first, Cells cells, Real value) {
  double each[LANES];
  to_each(each, value);
  UNROLLED for (int lane = 0; lane < LANES; ++lane) {
    if (lane < cells.count) {
      first[lane * cells.stride] = each[lane];
    }
  }
}

FUNCTION Five load_five(Grid grid, GLOBAL const double* first, Cells cells) {
  Five five;
  UNROLLED for (int m = 0; m < components; ++m) {
    GLOBAL const double* cell = first + m * component_stride(grid);
    five.at[m] = cells.stride == 1 ? load_run(cell) : gather(cell, cells);
  }
  return five;
}

FUNCTION void prefetch_five(Grid grid, GLOBAL const double* first) {
  UNROLLED for (int m = 0; m < components; ++m) { prefetch_cell(first + m * component_stride(grid)); }
}

FUNCTION void store_five(Grid grid, GLOBAL double* first, Cells cells, Five five) {
  if (cells.stride == 1 && cells.count == LANES) {
    UNROLLED for (int m = 0; m < components; ++m) {
      store_run(first + m * component_stride(grid), five.at[m]);
    }
  } else {
    UNROLLED for (int m = 0; m < components; ++m) {
      scatter(first + m * component_stride(grid), cells, five.at[m]);
    }
  }
}
