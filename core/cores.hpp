#pragma once

#include <sched.h>

namespace wattbench {

/// The hardware threads that this process may run on, which under a batch system is not all of them.
inline int usable_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
}

}  // namespace wattbench
