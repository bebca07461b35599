#pragma once

#include "opencl/coexec/layer/driver.hpp"

// Each of these puts its part's functions into the layer's dispatch table.
namespace wattbench::coexec {

void hook_steering(cl_icd_dispatch& table);
void hook_queues(cl_icd_dispatch& table);
void hook_buffers(cl_icd_dispatch& table);
void hook_transfers(cl_icd_dispatch& table);
void hook_programs(cl_icd_dispatch& table);
void hook_kernels(cl_icd_dispatch& table);
void hook_launches(cl_icd_dispatch& table);
void hook_events(cl_icd_dispatch& table);

/// Gives the launches that the program left unfinished a few seconds, before the drivers are torn down.
void await_launches();

/// Has a registry follow the program's references.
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

/// Keeps the layer's own troubles from the program, whose object then stays unknown and is never split.
template <typename Action>
void if_possible(Action action) noexcept {
  try {
    action();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace wattbench::coexec
