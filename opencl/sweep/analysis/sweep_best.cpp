#include <fmt/core.h>

#include "base/text/text.hpp"
#include "opencl/sweep/analysis/sweep_findings.hpp"
#include "opencl/sweep/sweep_names.hpp"

namespace wattbench::sweep {
namespace {

/// The least first, and then those that it is not clearly below.
template <typename MeanOf>
Points leaders(Points points, MeanOf mean_of) {
  std::ranges::stable_sort(points, {}, [&](const SweepPoint* point) { return mean_of(*point).value; });
  const Mean least = mean_of(*points.front());
  std::erase_if(points, [&](const SweepPoint* point) { return is_clearly_less(least, mean_of(*point)); });
  return points;
}

std::string ties_among(const Points& leading) {
  constexpr std::size_t most_named = 3;
  std::vector<std::string> names;
  for (std::size_t index = 1; index < leading.size() && index <= most_named; ++index) {
    names.push_back(leading[index]->configuration);
  }
  const std::size_t others = leading.size() - 1 - names.size();
  return names.empty() ? ""
                       : fmt::format(" It is not clearly ahead of {}{}.", join(names),
                                     others == 0 ? "" : fmt::format(" and {} more", others));
}

Finding fastest_at(const SweepSize& size) {
  const Points leading = leaders(size.all(), [](const SweepPoint& point) { return point.seconds; });
  return {FindingKind::fastest,
          fmt::format("At {}, the fastest is {}: {}.{}", size.text(), leading.front()->configuration,
                      amount_text(leading.front()->seconds, "s"), ties_among(leading)),
          size.global, leading};
}

Finding most_frugal_at(const SweepSize& size, const Points& metered) {
  const Points leading = leaders(metered, [](const SweepPoint& point) { return *point.joules; });
  const SweepPoint& frugal = *leading.front();
  const SweepPoint& fast = *quickest(metered, &SweepPoint::seconds);
  const bool is_trade =
      is_clearly_less(fast.seconds, frugal.seconds) && is_clearly_less(*frugal.joules, *fast.joules);
  return {FindingKind::most_frugal,
          fmt::format("At {}, the most frugal{} is {}: {}.{}{}", size.text(),
                      metered.size() < size.points.size() ? " that the meter covers" : "",
                      frugal.configuration, amount_text(*frugal.joules, "J"), ties_among(leading),
                      is_trade
                          ? fmt::format(" It takes {:.3g} times the time of {}, for {:.3g} times the energy.",
                                        frugal.seconds.value / fast.seconds.value, fast.configuration,
                                        frugal.joules->value / fast.joules->value)
                          : ""),
          size.global, leading};
}

/// Of the pairs that show it, the one whose watts are furthest apart.
std::optional<Finding> more_watts_fewer_joules(const SweepSize& size, const Points& metered) {
  Points pair;
  double widest_w = 0;
  for (const SweepPoint* fast : metered) {
    for (const SweepPoint* slow : metered) {
      const double gap_w = fast->watts->value - slow->watts->value;
      if (gap_w > widest_w && is_clearly_less(fast->seconds, slow->seconds) &&
          is_clearly_less(*slow->watts, *fast->watts) && is_clearly_less(*fast->joules, *slow->joules)) {
        widest_w = gap_w;
        pair = {fast, slow};
      }
    }
  }
  if (pair.empty()) {
    return std::nullopt;
  }
  const SweepPoint& fast = *pair[0];
  const SweepPoint& slow = *pair[1];
  return Finding{
      FindingKind::more_watts_fewer_joules,
      fmt::format(
          "At {}, {} draws more than {} ({} against {}) yet uses less energy ({} against {}), because "
          "it finishes {:.3g} times as fast.",
          size.text(), fast.configuration, slow.configuration, amount_text(fast.watts->value, "W"),
          amount_text(slow.watts->value, "W"), amount_text(fast.joules->value, "J"),
          amount_text(slow.joules->value, "J"), slow.seconds.value / fast.seconds.value),
      size.global, pair};
}

/// Between the best point of a device and those that differ from it in their work-groups alone.
std::optional<Finding> local_size_effect(const SweepSize& size, const std::string& processor) {
  const SweepPoint* best =
      quickest(size.where([&](const SweepPoint& point) { return point.processor == processor; }),
               &SweepPoint::kernel_seconds);
  const SweepPoint* worst = best;
  const auto differs_in_local_alone = [&](const SweepPoint& point) {
    return point.processor == processor && point.work_groups != best->work_groups &&
           std::ranges::all_of(std::array{parameter::cores, parameter::fission}, [&](const char* key) {
             return point.row->task.parameter(key) == best->row->task.parameter(key);
           });
  };
  for (const SweepPoint* point : size.where(differs_in_local_alone)) {
    worst = point->kernel_seconds.value > worst->kernel_seconds.value ? point : worst;
  }
  if (best == worst || !is_clearly_less(best->kernel_seconds, worst->kernel_seconds)) {
    return std::nullopt;
  }
  return Finding{
      FindingKind::local_size,
      fmt::format("The local size matters: at {}, the kernel takes {:.3g} times as long on {} as on {}.",
                  size.text(), worst->kernel_seconds.value / best->kernel_seconds.value, worst->configuration,
                  best->configuration),
      size.global,
      {best, worst}};
}

}  // namespace

Findings find_best(const KernelSweep& sweep) {
  Findings findings;
  const SweepSize* largest = nullptr;
  for (const SweepSize& size : sweep.sizes) {
    if (size.points.size() < 2) {
      continue;
    }
    largest = &size;
    findings.push_back(fastest_at(size));
    const Points metered = size.where(
        [](const SweepPoint& point) { return point.watts && point.joules && point.joules->value > 0; });
    if (metered.size() > 1) {
      findings.push_back(most_frugal_at(size, metered));
    }
    if (const auto finding = more_watts_fewer_joules(size, metered)) {
      findings.push_back(*finding);
    }
  }
  for (const std::string& processor : sweep.distinct(&SweepPoint::processor)) {
    if (const auto finding = largest != nullptr ? local_size_effect(*largest, processor) : std::nullopt) {
      findings.push_back(*finding);
    }
  }
  return findings;
}

}  // namespace wattbench::sweep
