#include <fmt/core.h>

#include "opencl/sweep/analysis/sweep_findings.hpp"
#include "opencl/sweep/sweep_names.hpp"

namespace wattbench::sweep {
namespace {

/// A user's kernel has no serial back end, so a point with one core takes its place.
Points cpu_rivals(const SweepSize& size, bool is_serial) {
  if (!is_serial) {
    return size.where([](const SweepPoint& point) { return !point.is_gpu && point.cores > 1; });
  }
  const Points serial = size.where([](const SweepPoint& point) { return point.processor == "serial"; });
  return serial.empty()
             ? size.where([](const SweepPoint& point) { return !point.is_gpu && point.cores == 1; })
             : serial;
}

Points on_gpu(const SweepSize& size, const std::string& processor, bool needs_transfers) {
  return size.where([&](const SweepPoint& point) {
    return point.is_gpu && point.processor == processor &&
           (!needs_transfers || point.row->find(metric::transfer_seconds) != nullptr);
  });
}

/// The data is already in the CPU's memory, so the CPU's time never includes transfers.
void add_crossover(const KernelSweep& sweep, const std::string& processor, bool is_serial,
                   bool with_transfers, Findings& findings) {
  const TimeOf time = with_transfers ? &SweepPoint::seconds : &SweepPoint::kernel_seconds;
  std::vector<PointPair> pairs;
  for (const SweepSize& size : sweep.sizes) {
    const SweepPoint* gpu = fastest_of(on_gpu(size, processor, with_transfers), time);
    const Points rivals = cpu_rivals(size, is_serial);
    if (const SweepPoint* cpu = fastest_of(rivals, &SweepPoint::kernel_seconds);
        gpu != nullptr && cpu != nullptr) {
      pairs.push_back({&size, gpu, cpu, gpu->*time, cpu->kernel_seconds,
                       std::ranges::all_of(rivals, [&](const SweepPoint* rival) {
                         return is_clearly_less(gpu->*time, rival->kernel_seconds);
                       })});
    }
  }
  if (pairs.empty()) {
    return;
  }
  const char* against = is_serial ? "serial" : "multi-core";
  Finding finding =
      find_threshold(FindingKind::crossover, pairs,
                     fmt::format("{} transfers, the GPU {}", with_transfers ? "With" : "Without", processor),
                     fmt::format("the {} CPU", against));
  finding.about = {
      {"processor", processor}, {"against", against}, {"transfers", with_transfers ? "with" : "without"}};
  findings.push_back(finding);
}

void add_transfer_share(const KernelSweep& sweep, const std::string& processor, Findings& findings) {
  std::optional<Finding> at_largest;
  for (const SweepSize& size : sweep.sizes) {
    const SweepPoint* gpu = fastest_of(on_gpu(size, processor, true), &SweepPoint::seconds);
    if (gpu == nullptr) {
      continue;
    }
    const Mean& transfers = gpu->row->find(metric::transfer_seconds)->mean;
    at_largest.reset();
    if (is_clearly_less(gpu->kernel_seconds, transfers)) {
      at_largest = {
          FindingKind::transfers,
          fmt::format(
              "At {}, transfers take {:.3g} % of the time of {}. --resident measures it with the data "
              "left on the device.",
              size.text(), 100 * transfers.value / gpu->seconds.value, gpu->configuration),
          size.global,
          {gpu}};
    }
  }
  if (at_largest) {
    findings.push_back(*at_largest);
  }
}

}  // namespace

void add_crossovers(const KernelSweep& sweep, Findings& findings) {
  for (const std::string& processor : sweep.distinct(&SweepPoint::processor)) {
    for (const bool is_serial : {true, false}) {
      add_crossover(sweep, processor, is_serial, /*with_transfers=*/true, findings);
      add_crossover(sweep, processor, is_serial, /*with_transfers=*/false, findings);
    }
    add_transfer_share(sweep, processor, findings);
  }
}

}  // namespace wattbench::sweep
