#pragma once

namespace wattbench::npb {

/// With OMP_PROC_BIND or OMP_PLACES set, OpenMP binds a program to one core as it loads, and every later
/// thread inherits that, a driver's too. This gives the calling thread all the places back.
void undo_openmp_binding();

}  // namespace wattbench::npb
