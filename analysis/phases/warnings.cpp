#include "analysis/phases/warnings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/superposition/superposition.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "domain/campaign/condition.hpp"

namespace wattbench {
namespace {

using Warnings = std::vector<std::string>;

void check_meter(const Results& results, const Observations& observations, Warnings& warnings) {
  if (results.meter.on_change && results.meter.window == 0s) {
    warnings.emplace_back(
        "The readings come only when the value changes, so each value counts until the next.");
  } else if (results.meter.on_change) {
    warnings.push_back(
        fmt::format("This meter reports when its value changes, so its timing is less sure: each value is "
                    "taken to hold until the next, and the first {} of each phase is left out. Changes too "
                    "small to be reported are missed.",
                    format_duration(results.meter.window + results.meter.lag)));
  } else if (results.meter.origin == TimingOrigin::period || results.meter.origin == TimingOrigin::device) {
    warnings.push_back(fmt::format(
        "The meter's timing was neither given nor fitted: each reading is taken as the mean of the {} before "
        "it ({}), {}. Set it with --window and --lag.",
        format_duration(results.meter.window),
        results.meter.origin == TimingOrigin::device ? "the device's known window" : "its period",
        results.meter.slack > 0s
            ? fmt::format("and may have come up to {} late", format_duration(results.meter.slack))
            : "with no lag"));
  }
  if (std::ranges::any_of(results.profile, [](const ProfileRow& row) { return row.watts < 0; })) {
    warnings.push_back(advice_on_negative_watts(results.campaign.channel));
  }
  if (const auto step_w = observations.suspected_step_w(); step_w && !results.superposition.empty()) {
    warnings.push_back(fmt::format(
        "Every reading is a multiple of {0:g} W, and none ever moved. If that is the meter's step, rounding "
        "alone can make an interaction of {1:g} W, and the verdicts do not allow for it; --margin {1:g}W "
        "does.",
        *step_w, 2 * *step_w));
  }
  std::vector<std::string> stuck = observations.conditions();
  std::erase_if(stuck, [&](const std::string& name) { return !observations.find(name)->is_stuck(); });
  if (!stuck.empty() && results.blocks > 1) {
    warnings.push_back(
        fmt::format("Readings were stuck on one value under {}, so intervals are widened for the meter's "
                    "{:g} W steps. More blocks will not narrow them; a finer meter will.",
                    join(stuck), results.resolution_w));
  }
}

void check_settling(const Results& results, Warnings& warnings) {
  for (const ProfileRow& row : results.profile) {
    if (row.has_settled == false) {
      warnings.push_back(
          fmt::format("Under {} the power never settled, so its watts depend on how long the phase ran. "
                      "Lengthen the phase, or split it where the load changed.",
                      quote(row.condition)));
    }
  }
  constexpr double least_drift_share = 0.01;
  if (const auto& drift = results.drift;
      drift && drift->interval->low_w * drift->interval->high_w > 0 &&
      std::abs(drift->watts) > least_drift_share * std::abs(results.profile.front().watts)) {
    warnings.push_back(fmt::format(
        "Power drifted by {:+.1f} W from the first block to the last, perhaps as the machine warmed or "
        "cooled. Rises and verdicts are taken within blocks, and hardly feel it; the means do.",
        drift->watts));
  }
}

void check_response(const Results& results, Warnings& warnings) {
  const auto has_risen = [&](const ProfileRow& row) {
    const bool within_noise =
        row.rise_interval && row.rise_interval->low_w <= 0 && row.rise_interval->high_w >= 0;
    return !row.rise_w || (std::abs(*row.rise_w) >= results.resolution_w && !within_noise);
  };
  if (results.profile.size() > 1 && std::ranges::none_of(results.profile, has_risen)) {
    warnings.push_back(
        fmt::format("No condition measurably moved channel {}. Check that it measures this machine.",
                    results.campaign.channel.name()));
  }
}

void check_design(const Results& results, const Observations& observations, Warnings& warnings) {
  const std::vector<std::string> conditions = observations.conditions();
  if (results.blocks == 1) {
    warnings.emplace_back("One block gives no intervals and no verdicts. Run at least two, and better six.");
  }
  std::vector<std::string> incomplete;
  for (const std::string& condition : conditions) {
    if (observations.find(condition)->watts().size() < results.blocks) {
      incomplete.push_back(quote(condition));
    }
  }
  if (!incomplete.empty()) {
    warnings.push_back(
        fmt::format("Not every block holds {}, so some figures rest on fewer blocks. If no phase failed, "
                    "check the spelling.",
                    join(incomplete)));
  }
  if (observations.find(results.campaign.baseline) == nullptr) {
    if (conditions.size() > 1) {
      warnings.push_back(fmt::format("No phase measured the baseline {}, so there are no rises over it.",
                                     quote(results.campaign.baseline)));
    }
    return;
  }
  for (const std::string& condition : conditions) {
    if (loads_of(condition).size() > 1 &&
        std::ranges::count(results.superposition, condition, &SuperpositionRow::condition) == 0) {
      warnings.push_back(
          fmt::format("{} has no verdict: no block holds it, each of its loads alone, and the baseline.",
                      quote(condition)));
    }
  }
}

void check_loads(const Results& results, const Observations& observations, Warnings& warnings) {
  for (const ProfileRow& row : results.profile) {
    const auto asked = row.rate
                           ? observations.find(row.condition)->reports_of(row.condition).front().asked_rate
                           : std::nullopt;
    if (asked && std::abs(*row.rate / *asked - 1) > rate_tolerance) {
      warnings.push_back(fmt::format(
          "Alone, {} held {:.0f} % of the rate asked for. Close other programs, or change its level.",
          row.condition, 100 * *row.rate / *asked));
    }
  }
  for (const SuperpositionRow& row : results.superposition) {
    for (const LostWork& lost : row.lost_work) {
      if (row.baseline == results.campaign.baseline) {
        warnings.push_back(
            fmt::format("In {}, {} did {:.0f} % less work than alone, so that verdict compares unequal work. "
                        "Lower the levels.",
                        row.condition, lost.load, 100 * lost.share));
      }
    }
  }
}

}  // namespace

std::vector<std::string> warnings_about(const Results& results, const Observations& observations) {
  Warnings warnings;
  if (results.channel_is_dead) {
    warnings.push_back(advice_on_dead_channel(results.campaign.channel.name()));
  }
  if (!results.profile.empty()) {
    check_meter(results, observations, warnings);
    check_settling(results, warnings);
    check_response(results, warnings);
    check_design(results, observations, warnings);
    check_loads(results, observations, warnings);
  }
  return warnings;
}

}  // namespace wattbench
