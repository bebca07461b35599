#include <fmt/core.h>

#include "opencl/sweep/analysis/sweep_race.hpp"
#include "opencl/sweep/sweep_names.hpp"

namespace wattbench::sweep {
namespace {

/// A user's kernel has no serial back end, so one core stands in for it.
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

/// The CPU has the data already, so its own copies never count against it.
std::optional<Finding> crossover(const KernelSweep& sweep, const std::string& processor, bool is_serial,
                                 bool with_transfers) {
  const TimeOf time = with_transfers ? &SweepPoint::seconds : &SweepPoint::kernel_seconds;
  std::vector<Heat> heats;
  for (const SweepSize& size : sweep.sizes) {
    const SweepPoint* gpu = quickest(on_gpu(size, processor, with_transfers), time);
    const Points rivals = cpu_rivals(size, is_serial);
    if (const SweepPoint* cpu = quickest(rivals, &SweepPoint::kernel_seconds);
        gpu != nullptr && cpu != nullptr) {
      heats.push_back({&size, gpu, cpu, gpu->*time, cpu->kernel_seconds,
                       std::ranges::all_of(rivals, [&](const SweepPoint* rival) {
                         return is_clearly_less(gpu->*time, rival->kernel_seconds);
                       })});
    }
  }
  if (heats.empty()) {
    return std::nullopt;
  }
  const char* against = is_serial ? "serial" : "multi-core";
  Finding finding =
      judge_race(FindingKind::crossover, heats,
                 fmt::format("{} transfers, the GPU {}", with_transfers ? "With" : "Without", processor),
                 fmt::format("the {} CPU", against));
  finding.about = {
      {"processor", processor}, {"against", against}, {"transfers", with_transfers ? "with" : "without"}};
  return finding;
}

std::optional<Finding> transfer_burden(const KernelSweep& sweep, const std::string& processor) {
  std::optional<Finding> at_largest;
  for (const SweepSize& size : sweep.sizes) {
    const SweepPoint* gpu = quickest(on_gpu(size, processor, true), &SweepPoint::seconds);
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
  return at_largest;
}

}  // namespace

Findings find_crossovers(const KernelSweep& sweep) {
  Findings findings;
  for (const std::string& processor : sweep.distinct(&SweepPoint::processor)) {
    for (const std::optional<Finding>& finding :
         {crossover(sweep, processor, true, true), crossover(sweep, processor, true, false),
          crossover(sweep, processor, false, true), crossover(sweep, processor, false, false),
          transfer_burden(sweep, processor)}) {
      if (finding) {
        findings.push_back(*finding);
      }
    }
  }
  return findings;
}

}  // namespace wattbench::sweep
