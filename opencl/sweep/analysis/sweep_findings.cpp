#include "opencl/sweep/analysis/sweep_findings.hpp"

#include <fmt/core.h>

#include "base/text/text.hpp"
#include "opencl/sweep/sweep_names.hpp"

namespace wattbench::sweep {
namespace {

/// A serial or OpenMP thread computes or spins throughout, unless something takes its core.
constexpr double least_busy_share = 0.7;

/// A driver may wake all its threads at each launch, which shows in a kernel shorter than this.
constexpr double shortest_judged_s = 5e-3;

bool overran_its_cores(const SweepPoint& point) {
  return point.kernel_seconds.value > shortest_judged_s &&
         value_of(*point.row, metric::busy_cores) > point.cores + spare_busy_cores;
}

bool was_starved(const SweepPoint& point) {
  return point.row->find(metric::kernel_seconds) == nullptr &&
         value_of(*point.row, metric::busy_cores).value_or(point.cores) < least_busy_share * point.cores;
}

Findings find_caveats(const KernelSweep& sweep) {
  Findings caveats;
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
      caveats.push_back(caveat);
    }
  };
  add([](const SweepPoint& point) { return !point.is_covered; },
      "The meter is not known to cover the processor behind {}, so there are no watts or joules for it. A "
      "meter at the wall covers every processor.");
  add([](const SweepPoint& point) { return point.row->find(metric::pinned_instead) != nullptr; },
      "On {}, the driver lacks a kind of fission that was asked for, so hwloc pinned those points to their "
      "cores.");
  add(overran_its_cores,
      "On {}, some points kept more cores busy than they were given, so their core counts do not hold.");
  add(was_starved,
      "On {}, some points had their cores for much less than the whole time. Other programs or a CPU quota "
      "may have slowed any point here; repeat the sweep on a quiet machine.");
  add([](const SweepPoint& point) { return point.row->task.parameter(parameter::checked) == "no"; },
      "The results were not checked, since the description has no `expect`.");
  add([](const SweepPoint& point) { return !point.seconds.interval; },
      fmt::format("A single run has no interval, so only a factor of {} counts as a difference. Add --runs 5 "
                  "for intervals.",
                  single_run_factor));
  return caveats;
}

}  // namespace

Findings explain(const KernelSweep& sweep) {
  Findings all;
  for (const auto find : {find_best, find_crossovers, find_core_effects, find_caveats}) {
    std::ranges::move(find(sweep), std::back_inserter(all));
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
