#include <optional>

#include "opencl/sweep/runners/device_runner.hpp"

namespace wattbench::sweep {
namespace {

using Partition = std::vector<cl_device_partition_property>;

Partition by_counts(std::size_t cores) {
  return {CL_DEVICE_PARTITION_BY_COUNTS, static_cast<cl_device_partition_property>(cores),
          CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
}

/// Returns a partition whose first sub-device has the requested cores, or an empty one if OpenCL has none.
Partition partition_for(const Request& request) {
  const auto [unit, count] = request.cores;
  if (request.fission == Fission::pin || (unit != CoreUnit::thread && count > 1)) {
    return {};
  }
  if (unit == CoreUnit::thread) {
    return request.fission == Fission::counts
               ? by_counts(count)
               : Partition{CL_DEVICE_PARTITION_EQUALLY, static_cast<cl_device_partition_property>(count), 0};
  }
  const std::map<CoreUnit, cl_device_partition_property> domains{
      {CoreUnit::numa, CL_DEVICE_AFFINITY_DOMAIN_NUMA},
      {CoreUnit::l3, CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE},
      {CoreUnit::l2, CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE}};
  return {CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, domains.at(unit), 0};
}

/// Returns the first sub-device, or nothing if the driver refuses the partition.
std::optional<cl::Device> first_part(cl::Device whole, const Partition& partition) {
  std::vector<cl::Device> parts;
  try {
    if (!partition.empty()) {
      whole.createSubDevices(partition.data(), &parts);
    }
  } catch (const cl::Error&) {
    return std::nullopt;
  }
  return parts.empty() ? std::nullopt : std::optional(parts.front());
}

}  // namespace

DevicePart part_of(const cl::Device& whole, const Request& request, const Topology& topology) {
  const std::string name = whole.getInfo<CL_DEVICE_NAME>();
  const bool is_cpu = (whole.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0;
  const std::size_t units = whole.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
  const CoreChoice& choice = request.cores;
  const bool is_count = choice.unit == CoreUnit::thread;
  if (is_count && choice.count > units) {
    throw InputError("{} cores were asked for, and {} has {}", choice.count, name,
                     count_of(units, "compute unit"));
  }
  const std::vector<unsigned> threads = is_cpu ? topology.threads_for(choice) : std::vector<unsigned>{};
  const std::size_t cores = is_cpu ? std::min(units, threads.size()) : units;
  if (choice.unit == CoreUnit::all ||
      (is_count && choice.count == units && request.fission != Fission::pin)) {
    return {whole, {cores, is_cpu}};
  }
  if (const auto part = first_part(whole, partition_for(request))) {
    return {*part, {part->getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(), is_cpu}};
  }
  if (!is_cpu) {
    throw InputError("{} cannot be partitioned for cores={}, and only a CPU can be pinned; use --cores all",
                     name, choice.text());
  }
  topology.pin_process(threads);
  // Without a sub-device, all the driver's threads would compete for the pinned cores.
  return {first_part(whole, by_counts(cores)).value_or(whole),
          {cores, true, request.fission != Fission::pin}};
}

}  // namespace wattbench::sweep
