#include "workloads/tasks/region_marks.hpp"

#include <cstdlib>
#include <fstream>

namespace wattbench {
namespace {

Nanoseconds read_mark(const char* variable) {
  double seconds = 0;
  if (const char* path = std::getenv(variable)) {
    std::ifstream(path) >> seconds;
  }
  return from_seconds(seconds);
}

}  // namespace

Nanoseconds begin_region() { return read_mark(region_start_variable); }

void end_region() { read_mark(region_stop_variable); }

}  // namespace wattbench
