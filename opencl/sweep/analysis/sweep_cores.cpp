#include <fmt/core.h>

#include <cmath>

#include "base/text/text.hpp"
#include "opencl/sweep/analysis/sweep_race.hpp"

namespace wattbench::sweep {
namespace {

/// Points of one size that differ in their cores alone, from the fewest.
struct Ladder {
  const SweepSize* size;
  Points rungs;
};

std::vector<Ladder> ladders_of(const KernelSweep& sweep, const std::string& series) {
  std::vector<Ladder> ladders;
  for (const SweepSize& size : sweep.sizes) {
    Points rungs = size.where([&](const SweepPoint& point) { return point.series == series; });
    std::ranges::stable_sort(rungs, {}, &SweepPoint::cores);
    if (!rungs.empty() && rungs.front()->cores < rungs.back()->cores) {
      ladders.push_back({&size, rungs});
    }
  }
  return ladders;
}

std::string counted(double count, std::string_view noun) {
  return count_of(static_cast<std::size_t>(std::llround(count)), noun);
}

bool has_a_core_for_each_group(const SweepPoint* point) {
  return point->work_groups && std::round(*point->work_groups) <= point->cores;
}

bool gains_nothing_after(const Points& rungs, const SweepPoint* from) {
  return from->cores < rungs.back()->cores &&
         std::ranges::none_of(
             rungs,
             [&](const SweepPoint* point) {
               return point->cores > from->cores &&
                      is_clearly_less(point->kernel_seconds, from->kernel_seconds);
             });
}

std::string time_on(const SweepPoint& point) {
  return fmt::format("{} on {}", amount_text(point.kernel_seconds, "s"), counted(point.cores, "core"));
}

std::optional<Finding> few_work_groups(const std::vector<Ladder>& ladders, const std::string& series) {
  Finding finding{FindingKind::few_work_groups};
  std::vector<std::string> cases;
  for (const auto& [size, rungs] : ladders) {
    const auto enough = std::ranges::find_if(rungs, has_a_core_for_each_group);
    if (enough != rungs.end() && gains_nothing_after(rungs, *enough)) {
      cases.push_back(fmt::format("Global size {} makes {}: {}, and {}.", size->global,
                                  counted(*(*enough)->work_groups, "work-group"), time_on(**enough),
                                  time_on(*rungs.back())));
      finding.global = size->global;
      finding.points.insert(finding.points.end(), {*enough, rungs.back()});
    }
  }
  finding.text = fmt::format(
      "On {}, more cores show no gain while there are fewer work-groups than cores, because a group runs on "
      "one core. {}",
      series, join(cases, " "));
  return cases.empty() ? std::nullopt : std::optional(finding);
}

/// The best of the larger counts, against the fewest.
Finding more_cores_help(const std::vector<Ladder>& ladders, const std::string& series) {
  const double fewest = ladders.back().rungs.front()->cores;
  std::vector<Heat> heats;
  for (const auto& [size, rungs] : ladders) {
    const SweepPoint* few = rungs.front();
    const SweepPoint* many =
        quickest({std::ranges::upper_bound(rungs, few->cores, {}, &SweepPoint::cores), rungs.end()},
                 &SweepPoint::kernel_seconds);
    if (few->cores == fewest) {
      // Where the other cores had no work, a gain is noise.
      heats.push_back(
          {size, many, few, many->kernel_seconds, few->kernel_seconds,
           !has_a_core_for_each_group(few) && is_clearly_less(many->kernel_seconds, few->kernel_seconds)});
    }
  }
  return judge_race(FindingKind::more_cores_help, heats, fmt::format("On {}, a larger core count", series),
                    counted(fewest, "core"));
}

/// Cores helped up to a count and then stopped, though the rest had work.
std::optional<Finding> saturation(const Ladder& ladder, const std::string& series) {
  const Points& rungs = ladder.rungs;
  const auto knee =
      std::ranges::find_if(rungs, [&](const SweepPoint* point) { return gains_nothing_after(rungs, point); });
  if (knee == rungs.end() || has_a_core_for_each_group(*knee) ||
      !is_clearly_less((*knee)->kernel_seconds, rungs.front()->kernel_seconds)) {
    return std::nullopt;
  }
  return Finding{
      FindingKind::saturation,
      fmt::format("On {} at {}, there is no clear gain past {}: {}, and {}.", series, ladder.size->text(),
                  counted((*knee)->cores, "core"), time_on(**knee), time_on(*rungs.back())),
      ladder.size->global,
      {*knee, rungs.back()}};
}

}  // namespace

Findings find_core_effects(const KernelSweep& sweep) {
  Findings findings;
  for (const std::string& series : sweep.distinct(&SweepPoint::series)) {
    const std::vector<Ladder> ladders = ladders_of(sweep, series);
    if (ladders.empty()) {
      continue;
    }
    for (const std::optional<Finding>& finding :
         {few_work_groups(ladders, series), std::optional(more_cores_help(ladders, series)),
          saturation(ladders.back(), series)}) {
      if (finding) {
        findings.emplace_back(*finding).about = {{"series", series}};
      }
    }
  }
  return findings;
}

}  // namespace wattbench::sweep
