// Distributions link muparser with GCC's OpenMP library. If OMP_PROC_BIND is set, that library pins the
// process to one core as it loads, and every load and measured command would inherit that. So this file saves
// the allowed cores before any library starts, and restores them once they all have.
#include <sched.h>

namespace {

cpu_set_t cores_at_start;

void save_cores(int /*argc*/, char** /*argv*/, char** /*envp*/) {
  sched_getaffinity(0, sizeof cores_at_start, &cores_at_start);
}
[[gnu::used, gnu::section(".preinit_array")]] auto* const run_before_libraries = &save_cores;

[[gnu::constructor]] void restore_cores() {
  // A service's system call filter may forbid setting the cores, so that is done only when they changed.
  if (cpu_set_t now{}; sched_getaffinity(0, sizeof now, &now) == 0 && !CPU_EQUAL(&now, &cores_at_start)) {
    sched_setaffinity(0, sizeof cores_at_start, &cores_at_start);
  }
}

}  // namespace
