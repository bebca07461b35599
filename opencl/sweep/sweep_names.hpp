#pragma once

#include "base/text/time.hpp"
#include "domain/results/work_results.hpp"

// The names under which a sweep stores its points. The findings are derived from these values alone.
namespace wattbench::sweep {

/// A point is repeated for this long even without a meter, since timing a few microseconds would mostly
/// measure the scheduler.
constexpr Nanoseconds least_timed_span = 100ms;

/// The keys of a task's parameters.
namespace parameter {
constexpr const char* kernel = "kernel";
/// The number of work-items along each dimension.
constexpr const char* global = "global";
/// The meaning of the global size, as in "matrices of 512 x 512".
constexpr const char* problem = "problem";
/// The settings that distinguish a point from the others of the same kernel and size.
constexpr const char* configuration = "configuration";
/// The configuration without its number of cores.
constexpr const char* series = "series";
/// `serial`, `openmp` or `opencl:N`.
constexpr const char* processor = processor_parameter;
constexpr const char* device = "device";
/// The local size, cores and fission are stored as the user gave them.
constexpr const char* local = "local";
constexpr const char* cores = "cores";
constexpr const char* fission = "fission";
constexpr const char* device_type = device_type_parameter;
constexpr const char* pci_address = pci_address_parameter;
/// Whether the point's output was checked: `yes` or `no`.
constexpr const char* checked = "checked";
}  // namespace parameter

namespace metric {
/// An OpenCL point's time is the sum of these two.
constexpr const char* kernel_seconds = "kernel_seconds";
constexpr const char* transfer_seconds = "transfer_seconds";
constexpr const char* cores = cores_metric;
constexpr const char* busy_cores = busy_cores_metric;
constexpr const char* work_groups = "work_groups";
/// This is present if the process was pinned because the driver cannot partition the device as requested.
constexpr const char* pinned_instead = "pinned_instead";
}  // namespace metric

}  // namespace wattbench::sweep
