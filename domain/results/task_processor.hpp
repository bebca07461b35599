#pragma once

// What a task stores about the processors that it ran on. The analysis uses these parameters and metrics to
// decide whether the meter's watts belong to the task, without knowing which tool made the task.
namespace wattbench {

/// The parameter that is `cpu`, or `gpu` for any other device. Several types are joined by `+`.
constexpr const char* device_type_parameter = "device_type";

/// The parameter that holds the PCI addresses of the task's GPUs, joined by commas. Every task on OpenCL has
/// this parameter, which may be empty.
constexpr const char* pci_address_parameter = "pci_address";

/// The parameters that tell one device from another. A task has its device's index, or else a name.
constexpr const char* device_index_parameter = "device_index";
constexpr const char* processor_parameter = "processor";

/// The number of hardware threads or compute units that the task was given.
constexpr const char* cores_metric = "cores";

/// The task's CPU time divided by its wall time.
constexpr const char* busy_cores_metric = "busy_cores";

/// A task may keep this many more cores busy than it was given, because the thread that queues its work also
/// takes CPU time.
constexpr double spare_busy_cores = 0.75;

}  // namespace wattbench
