#include "opencl/npb/harness/thread_binding.hpp"

#include <omp.h>
#include <sched.h>

#include <vector>

namespace wattbench::npb {

void undo_openmp_binding() {
  if (omp_get_num_places() == 0) {
    return;
  }
  // OpenMP pins any other thread at its first parallel region, so run that region now.
#pragma omp parallel num_threads(1)
  {
#pragma omp barrier
  }
  cpu_set_t allowed{};
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> cores(static_cast<std::size_t>(omp_get_place_num_procs(place)));
    omp_get_place_proc_ids(place, cores.data());
    for (const int core : cores) {
      CPU_SET(static_cast<std::size_t>(core), &allowed);
    }
  }
  sched_setaffinity(0, sizeof allowed, &allowed);
}

}  // namespace wattbench::npb
