// The OpenCL definitions that the files in ../common need. The host defines LANES as 1, 2, 4 or 8.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define FUNCTION static inline __attribute__((always_inline))
#define CONSTANT __constant
#define GLOBAL __global
#define UNUSED
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")

#if LANES == 1
typedef double Real;
#define LOAD(cells) (*(cells))
#define STORE(value, cells) (*(cells) = (value))
#else
#define PASTE(name, width) name##width
#define OF_WIDTH(name, width) PASTE(name, width)
typedef OF_WIDTH(double, LANES) Real;
#define LOAD(cells) OF_WIDTH(vload, LANES)(0, cells)
#define STORE(value, cells) OF_WIDTH(vstore, LANES)(value, 0, cells)
#endif

FUNCTION Real splat(double value) { return (Real)(value); }
FUNCTION Real square_root(Real value) { return sqrt(value); }
FUNCTION Real load_run(__global const double* first) { return LOAD(first); }
FUNCTION void store_run(__global double* first, Real value) { STORE(value, first); }

FUNCTION void prefetch_cell(__global const double* cell) { prefetch(cell, 1); }
FUNCTION Real from_each(const double* each) { return LOAD(each); }
FUNCTION void to_each(double* each, Real value) { STORE(value, each); }

/// The host defines the three macros in this initialiser.
#define THE_GRID {GRID_SIDE, TIME_STEP, (Layout)GRID_LAYOUT}
