#pragma once

#include "opencl/coexec/layer/driver.hpp"

// Each hook function installs the layer's versions of some OpenCL functions in the dispatch table.
namespace wattbench::coexec {

void hook_steering(cl_icd_dispatch& table);
void hook_queues(cl_icd_dispatch& table);
void hook_buffers(cl_icd_dispatch& table);
void hook_transfers(cl_icd_dispatch& table);
void hook_programs(cl_icd_dispatch& table);
void hook_kernels(cl_icd_dispatch& table);
void hook_launches(cl_icd_dispatch& table);
void hook_events(cl_icd_dispatch& table);

/// Gives the program's unfinished launches a few seconds to end, before the drivers are unloaded.
void await_launches();

/// Makes a registry follow the program's calls that retain and release an object.
template <typename Registry, auto Retain, auto Release>
void hook_references(cl_icd_dispatch& table) {
  table.*Retain = [](auto handle) {
    Registry::instance().retain(handle);
    return (below.*Retain)(handle);
  };
  table.*Release = [](auto handle) {
    Registry::instance().release(handle);
    return (below.*Release)(handle);
  };
}

/// Hides the layer's own failures from the program. The object concerned stays unknown, and is never shared.
template <typename Action>
void if_possible(Action action) noexcept {
  try {
    action();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace wattbench::coexec
