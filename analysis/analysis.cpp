#include "analysis/analysis.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/alignment.hpp"
#include "analysis/observations.hpp"
#include "analysis/profile.hpp"
#include "analysis/statistics.hpp"
#include "analysis/superposition.hpp"
#include "analysis/warnings.hpp"
#include "core/text.hpp"

namespace wattbench {
namespace {

std::string describe(const Phase& phase, std::string_view reason) {
  return fmt::format("{}{}: {}", quote(phase.condition),
                     phase.block ? fmt::format(" in block {}", *phase.block) : "", reason);
}

std::string left_out_warning(std::vector<std::string> faults) {
  constexpr std::size_t most_named = 3;
  const std::size_t count = faults.size();
  faults.resize(std::min(count, most_named));
  return fmt::format("{} failed and gave no figure ({}{}).", count_of(count, "phase"), join(faults, "; "),
                     count > most_named ? "; and more" : "");
}

}  // namespace

Results analyse(const Campaign& campaign, std::span<const Phase> phases,
                const std::function<PhaseReadings(const Phase&)>& readings_of) {
  Results results{.campaign = campaign};
  const bool has_blocks =
      std::ranges::any_of(phases, [](const Phase& phase) { return phase.block.has_value(); });
  Observations observations(std::max<std::size_t>(1, campaign.channel.keys.size()));
  bool has_read_zero = false;
  std::vector<std::string> faults;

  for (const Phase& phase : phases) {
    const bool in_profile = phase.block.has_value() == has_blocks;
    if (phase.status == PhaseStatus::failed && in_profile) {
      faults.push_back(describe(phase, phase.reason));
    }
    if (phase.status != PhaseStatus::done ||
        (campaign.finished_blocks && phase.block > campaign.finished_blocks)) {
      continue;
    }
    const auto [timing, readings] = readings_of(phase);
    results.campaign.simulated |= std::ranges::any_of(readings, &Reading::simulated);
    if (const auto fault = coverage_fault(phase.span, readings, timing)) {
      has_read_zero |= fault == zero_fault;
      if (in_profile) {
        faults.push_back(describe(phase, *fault));
      }
      continue;
    }
    const std::vector<double> used_w = whole_readings(phase.span, readings, timing);
    const double watts = mean_of(used_w);
    results.meter = timing;
    results.phases.push_back({.phase_id = phase.id,
                              .watts = watts,
                              .whole_phase_w = mean_between_marks(phase.span, readings).value_or(watts),
                              .readings_used = used_w.size(),
                              .used_from = phase.span.start});
    if (in_profile) {
      observations.add(phase, results.phases.back(), used_w);
    }
  }

  results.channel_is_dead = has_read_zero && results.phases.empty();
  results.blocks = observations.blocks();
  results.resolution_w = observations.resolution_w();
  results.profile = profile_of(observations, campaign.baseline, results.meter.accuracy);
  results.superposition = superposition_of(observations, campaign.baseline, campaign.margin);
  results.warnings = warnings_about(results, observations);
  if (!faults.empty()) {
    results.warnings.push_back(left_out_warning(std::move(faults)));
  }
  return results;
}

}  // namespace wattbench
