#pragma once

#include "domain/results/task_processor.hpp"

// What a sweep stores about each of its points, from which alone its results are explained.
namespace wattbench::sweep {

/// The keys of a task's parameters.
namespace parameter {
constexpr const char* kernel = "kernel";
/// Items along each dimension, as a plain number.
constexpr const char* global = "global";
/// What that size means, as in "matrices of 512 x 512".
constexpr const char* problem = "problem";
/// All that tells it from the others of its kernel and size.
constexpr const char* configuration = "configuration";
/// The same without the cores.
constexpr const char* series = "series";
/// `serial`, `openmp` or `opencl:N`.
constexpr const char* processor = processor_parameter;
constexpr const char* device = "device";
/// As they were asked for.
constexpr const char* local = "local";
constexpr const char* cores = "cores";
constexpr const char* fission = "fission";
constexpr const char* device_type = device_type_parameter;
constexpr const char* pci_address = pci_address_parameter;
/// `yes` or `no`: whether its result was compared with the right one.
constexpr const char* checked = "checked";
}  // namespace parameter

namespace metric {
/// The two parts of an OpenCL point's seconds.
constexpr const char* kernel_seconds = "kernel_seconds";
constexpr const char* transfer_seconds = "transfer_seconds";
constexpr const char* cores = cores_metric;
constexpr const char* busy_cores = busy_cores_metric;
constexpr const char* work_groups = "work_groups";
/// Present where pinning stood in for a kind of fission that the driver lacks.
constexpr const char* pinned_instead = "pinned_instead";
}  // namespace metric

}  // namespace wattbench::sweep
