#include "analysis/superposition/causes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <vector>

#include "analysis/phases/observations.hpp"
#include "analysis/stats/statistics.hpp"
#include "domain/campaign/condition.hpp"

namespace wattbench {
namespace {

constexpr double least_clock_drop = 0.03;
/// Most processors begin to throttle between this temperature and 105 C.
constexpr double usual_limit_c = 95;
/// Real supplies reach a power factor of 0.99, but not at every load.
constexpr double apparent_tolerance = 0.004;
constexpr double ceiling_tolerance = 0.01;

using Field = std::optional<double> Surroundings::*;

ByBlock values_under(std::span<const Phase> phases, const std::string& condition, Field field) {
  ByBlock values;
  for (const Phase& phase : phases) {
    if (phase.status == PhaseStatus::done && phase.block && phase.condition.name == condition &&
        phase.surroundings.*field) {
      values[*phase.block] = *(phase.surroundings.*field);
    }
  }
  return values;
}

/// Returns the values under whichever of the loads, run alone, has the mean that comes first in this order.
template <typename Order = std::greater<>>
ByBlock extreme_alone(std::span<const Phase> phases, const LoadSpecs& loads, Field field,
                      Order precedes = {}) {
  ByBlock extreme;
  for (const LoadSpec& load : loads) {
    if (ByBlock values = values_under(phases, load.name, field);
        !values.empty() && (extreme.empty() || precedes(mean_of(values), mean_of(extreme)))) {
      extreme = std::move(values);
    }
  }
  return extreme;
}

/// Returns the lowest clock under any of the chip's own loads. Other loads hardly use the chip, so it runs
/// faster under them.
ByBlock clock_alone(std::span<const Phase> phases, const Condition& combination, LoadedPart part,
                    Field field) {
  LoadSpecs loads = combination.loads;
  const auto is_elsewhere = [&](const LoadSpec& load) { return load.part != part; };
  if (!std::ranges::all_of(loads, is_elsewhere)) {
    std::erase_if(loads, is_elsewhere);
  }
  return extreme_alone(phases, loads, field, std::less());
}

std::string temperature_note(std::span<const Phase> phases, const Condition& combination, Field field) {
  const ByBlock together = values_under(phases, combination.name, field);
  const ByBlock alone = extreme_alone(phases, combination.loads, field);
  return together.empty() || alone.empty()
             ? ""
             : fmt::format(", at {:.0f} C against {:.0f} C", mean_of(together), mean_of(alone));
}

}  // namespace

std::optional<std::string> signs_of_throttling(std::span<const Phase> phases, const Condition& combination) {
  struct Chip {
    const char* name;
    LoadedPart part;
    Field clock;
    Field temperature;
  };
  for (const Chip& chip :
       {Chip{"the GPU's", LoadedPart::gpu, &Surroundings::gpu_clock_hz, &Surroundings::gpu_temperature_c},
        Chip{"the", LoadedPart::cores, &Surroundings::clock_hz, &Surroundings::temperature_c}}) {
    const ByBlock alone = clock_alone(phases, combination, chip.part, chip.clock);
    const ByBlock drop = combine(alone, -1, values_under(phases, combination.name, chip.clock));
    if (drop.size() > 1 && mean_of(drop) > least_clock_drop * mean_of(alone) &&
        estimate_of(values_of(drop)).differs_from_zero()) {
      return fmt::format("{} clock was {:.0f} MHz together and {:.0f} MHz alone{}", chip.name,
                         (mean_of(alone) - mean_of(drop)) / 1e6, mean_of(alone) / 1e6,
                         temperature_note(phases, combination, chip.temperature));
    }
  }
  const ByBlock together = values_under(phases, combination.name, &Surroundings::throttled);
  const ByBlock alone = extreme_alone(phases, combination.loads, &Surroundings::throttled);
  if (!together.empty() && !alone.empty() && mean_of(together) >= mean_of(alone) + 0.5) {
    return fmt::format("the machine throttled in {:.0f} % of the phases together and {:.0f} % alone{}",
                       100 * mean_of(together), 100 * mean_of(alone),
                       temperature_note(phases, combination, &Surroundings::temperature_c));
  }
  const ByBlock together_c = values_under(phases, combination.name, &Surroundings::temperature_c);
  const ByBlock alone_c = extreme_alone(phases, combination.loads, &Surroundings::temperature_c);
  if (!together_c.empty() && !alone_c.empty() && mean_of(together_c) >= usual_limit_c &&
      mean_of(alone_c) < usual_limit_c - 5) {
    return "the machine was near the usual limit of temperature only together" +
           temperature_note(phases, combination, &Surroundings::temperature_c);
  }
  return std::nullopt;
}

std::optional<std::string> signs_of_a_cap(const SuperpositionRow& row, const Results& results) {
  const double tolerance_w = std::max(results.resolution_w, ceiling_tolerance * std::abs(row.measured_w));
  if (std::ranges::any_of(results.profile, [&](const ProfileRow& other) {
        return other.watts > row.measured_w + tolerance_w;
      })) {
    return std::nullopt;
  }
  for (const SuperpositionRow& other : results.superposition) {
    if (other.baseline == row.baseline && other.verdict == Verdict::not_additive && other.interaction_w < 0 &&
        std::abs(other.measured_w - row.measured_w) <= tolerance_w &&
        std::abs(other.predicted_w - row.predicted_w) > 3 * tolerance_w) {
      return fmt::format(
          "it stops at {:.1f} W, as does {}, whose prediction is {:.1f} W away; that is how a power cap acts",
          row.measured_w, other.condition, std::abs(other.predicted_w - row.predicted_w));
    }
  }
  return std::nullopt;
}

std::optional<std::string> signs_of_apparent_power(std::span<const Phase> phases, const Results& results) {
  // The volts and amperes are compared with the watts as they were read, before any correction.
  std::map<std::string, std::vector<Point>> read_w_and_va;
  for (const Phase& phase : phases) {
    if (const PhasePower* power = measured_power(results, phase);
        power != nullptr && phase.block && phase.surroundings.apparent_va) {
      read_w_and_va[phase.condition.name].push_back(
          {std::abs(power->watts - power->shared_w), *phase.surroundings.apparent_va});
    }
  }
  const bool is_apparent = std::ranges::all_of(results.profile, [&](const ProfileRow& row) {
    const std::vector<Point>& pairs = read_w_and_va[row.condition];
    return !pairs.empty() &&
           std::abs(mean_by(pairs, &Point::y) / mean_by(pairs, &Point::x) - 1) < apparent_tolerance;
  });
  return is_apparent ? std::optional<std::string>("the watts equal volts times amperes under every condition")
                     : std::nullopt;
}

}  // namespace wattbench
