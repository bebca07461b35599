#include "opencl/npb/harness/instance.hpp"

#include <omp.h>

#include "base/text/error.hpp"
#include "opencl/npb/harness/thread_binding.hpp"

namespace wattbench::npb {

Instance::Instance(const Request& request) {
  const Definition definition = definition_of(request.benchmark);
  operations = definition.operations(request.size);
  Setup setup{.size = request.size, .tuning = Tuning(request.tunings)};
  omp_set_dynamic(0);
  if (request.back_end != BackEnd::openmp) {
    undo_openmp_binding();
  }
  if (request.back_end == BackEnd::opencl) {
    session = std::make_unique<Session>(request.device, request.is_profiling);
    const DeviceLimits& device = session->limits();
    if (definition.needs_fp64 && !device.has_fp64) {
      throw InputError("{} has no double precision (cl_khr_fp64), which {} needs", device.name,
                       definition.name);
    }
    const Variant natural = device.is_cpu ? Variant::cpu : Variant::gpu;
    variant = setup.variant = request.variant == Variant::automatic ? natural : request.variant;
    benchmark = definition.on_device(setup, *session);
  } else {
    threads = request.back_end == BackEnd::serial ? 1 : request.threads.value_or(omp_get_max_threads());
    if (request.threads > omp_get_thread_limit()) {
      throw InputError("{} threads were asked for, and OMP_THREAD_LIMIT allows {}", threads,
                       omp_get_thread_limit());
    }
    threads = std::min(threads, omp_get_thread_limit());
    omp_set_num_threads(threads);
    benchmark = definition.on_host(setup);
  }
  setup.tuning.refuse_unknown();
  benchmark->warm_up();
}

}  // namespace wattbench::npb
