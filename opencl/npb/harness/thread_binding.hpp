#pragma once

namespace wattbench::npb {

/// If OMP_PROC_BIND or OMP_PLACES is set, OpenMP pins the program to one core as it loads. Every later thread
/// inherits that, including a driver's. This lets the calling thread run on all of OpenMP's places again.
void undo_openmp_binding();

}  // namespace wattbench::npb
