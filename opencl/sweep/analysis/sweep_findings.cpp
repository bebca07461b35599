#include "opencl/sweep/analysis/sweep_findings.hpp"

#include <fmt/core.h>

#include "base/text/text.hpp"
#include "opencl/sweep/sweep_names.hpp"

namespace wattbench::sweep {
namespace {

/// A serial or OpenMP thread is always busy, so a lower share means that something else took its core.
constexpr double least_busy_share = 0.7;

/// A driver may wake all its threads at each launch, which inflates the busy cores of a shorter kernel.
constexpr double shortest_judged_s = 5e-3;

bool used_extra_cores(const SweepPoint& point) {
  return point.kernel_seconds.value > shortest_judged_s &&
         value_of(*point.row, metric::busy_cores) > point.cores + spare_busy_cores;
}

bool was_starved(const SweepPoint& point) {
  return point.row->find(metric::kernel_seconds) == nullptr &&
         value_of(*point.row, metric::busy_cores).value_or(point.cores) < least_busy_share * point.cores;
}

void add_caveats(const KernelSweep& sweep, Findings& findings) {
  const auto add = [&](auto applies, const std::string& text) {
    Finding caveat{FindingKind::caveat};
    std::vector<std::string> names;
    for (const SweepSize& size : sweep.sizes) {
      for (const SweepPoint* point : size.where(applies)) {
        caveat.points.push_back(point);
        if (std::ranges::count(names, point->series) == 0) {
          names.push_back(point->series);
        }
      }
    }
    if (!names.empty()) {
      caveat.text = fmt::format(fmt::runtime(text), join(names));
      findings.push_back(caveat);
    }
  };
  add([](const SweepPoint& point) { return !point.is_covered; },
      "The meter is not known to cover the processor behind {}, so there are no watts or joules for it. A "
      "meter at the wall covers every processor.");
  add([](const SweepPoint& point) { return point.row->find(metric::pinned_instead) != nullptr; },
      "On {}, the driver cannot partition the device in the requested way, so those points were pinned to "
      "their cores instead.");
  add(used_extra_cores,
      "On {}, some points kept more cores busy than they were given, so their core counts are not reliable.");
  add(was_starved,
      "On {}, some points got much less CPU time than their cores can give. Other programs or a CPU quota "
      "may have slowed any point here; repeat the sweep on a quiet machine.");
  add([](const SweepPoint& point) { return point.row->task.parameter(parameter::checked) == "no"; },
      "The results were not checked, since the description has no `expect`.");
  add([](const SweepPoint& point) { return !point.seconds.interval; },
      fmt::format("A single run has no interval, so only a factor of {} counts as a difference. Leave out "
                  "--runs for intervals.",
                  single_run_factor));
}

}  // namespace

Findings explain(const KernelSweep& sweep) {
  Findings all;
  for (const auto add : {add_best_points, add_crossovers, add_core_effects, add_caveats}) {
    add(sweep, all);
  }
  return all;
}

Findings headlines_of(Findings findings) {
  std::map<FindingKind, std::optional<std::uint64_t>> largest;
  for (const Finding& finding : findings) {
    largest[finding.kind] = std::max(largest[finding.kind], finding.global);
  }
  std::erase_if(findings, [&](const Finding& finding) {
    return finding.kind <= FindingKind::more_watts_fewer_joules && finding.global != largest[finding.kind];
  });
  return findings;
}

}  // namespace wattbench::sweep
