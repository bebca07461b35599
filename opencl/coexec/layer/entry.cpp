// The two functions by which an OpenCL loader takes the layer in.
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "opencl/coexec/layer/devices.hpp"
#include "opencl/coexec/layer/hooks.hpp"
#include "opencl/coexec/layer/recorder.hpp"

namespace wattbench::coexec {
namespace {

constexpr cl_uint table_entries = sizeof(cl_icd_dispatch) / sizeof(void*);
pid_t own_process = 0;

void wind_up() {
  // A forked child has none of the threads, and nothing to add.
  if (getpid() == own_process) {
    await_launches();
    dismiss_helpers();
    save_statistics();
  }
}

/// A compiler's static objects are made after the layer is loaded, and so are destroyed before its atexit
/// function runs. The objects of the exiting thread go before them all.
void wind_up_before_drivers() {
  struct Farewell {
    // The main thread may be waiting for this one, only to exit.
    ~Farewell() { gettid() == own_process ? wind_up() : await_helpers(); }
  };
  if (getpid() == own_process) {
    thread_local const Farewell farewell;
  }
}

void fill(cl_icd_dispatch& table) {
  if (settings().steers) {
    hook_steering(table);
  }
  for (const auto hook : {hook_queues, hook_kernels, hook_launches}) {
    hook(table);
  }
  // One device alone is the measure of the others, so nothing is kept track of for it.
  if (settings().devices.size() > 1) {
    for (const auto hook : {hook_programs, hook_buffers, hook_transfers, hook_events}) {
      hook(table);
    }
  }
  table.clReleaseContext = [](cl_context context) {
    wind_up_before_drivers();
    save_statistics();
    return below.clReleaseContext(context);
  };
}

}  // namespace
}  // namespace wattbench::coexec

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
cl_int clGetLayerInfo(cl_layer_info name, std::size_t room, void* value, std::size_t* size) {
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (name != CL_LAYER_API_VERSION || (value != nullptr && room < sizeof(version))) {
    return CL_INVALID_VALUE;
  }
  if (value != nullptr) {
    std::memcpy(value, &version, sizeof(version));
  }
  if (size != nullptr) {
    *size = sizeof(version);
  }
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* own_entries,
                   const cl_icd_dispatch** own) {
  using namespace wattbench::coexec;
  static cl_icd_dispatch table{};
  // It can be listed twice, where one launcher runs under another.
  if (own_process != 0 || std::getenv(settings_variable) == nullptr) {
    return CL_INVALID_OPERATION;
  }
  try {
    *own_entries = std::min(entries, table_entries);
    std::memcpy(&below, target, *own_entries * sizeof(void*));
    table = below;
    fill(table);
    own_process = getpid();
    save_statistics();
    wind_up_before_drivers();
    std::atexit(wind_up);
    *own = &table;
    return CL_SUCCESS;
  } catch (const std::exception&) {
    return CL_INVALID_VALUE;
  }
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
