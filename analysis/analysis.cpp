#include "analysis/analysis.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/cpu_share.hpp"
#include "analysis/drift.hpp"
#include "analysis/observations.hpp"
#include "analysis/profile.hpp"
#include "analysis/slices.hpp"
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

/// Turns phases, one at a time, into their means and the observations of their conditions.
class PhaseReader {
 public:
  PhaseReader(Results& results, Observations& observations)
      : results_(results), observations_(observations) {}

  void take(const Phase& phase, bool in_profile, PhaseChannel& channel) {
    const auto timing = channel.open(phase);
    if (!timing) {
      fail(phase, in_profile, "the channel was not being recorded");
      return;
    }
    PhaseScan scan(phase.span, *timing);
    const std::optional<double> resolution_w = read_into(scan, *timing, channel);
    // What was recorded elsewhere cannot be run again, so a small hole is only reported.
    if (const auto fault =
            scan.fault(results_.campaign.kind == CampaignKind::import ? phase.span.length() / 10 : 0s)) {
      has_read_zero_ |= fault == zero_fault;
      fail(phase, in_profile, *fault);
      return;
    }
    holes_ += scan.longest_silence() > timing->longest_silence() ? 1 : 0;
    results_.meter = *timing;
    Measured measured{&phase, in_profile, scan.power(), scan.values(), resolution_w.value_or(scan.step_w())};
    measured.power.phase_id = phase.id;
    if (scan.is_carried_over()) {
      carried_over_.push_back(std::move(measured));
    } else {
      keep(measured);
    }
  }

  void fail(const Phase& phase, bool in_profile, std::string_view reason) {
    if (in_profile) {
      faults_.push_back(describe(phase, reason));
    }
  }

  /// Returns the warnings about phases.
  std::vector<std::string> finish() {
    // Some phases draw what the one before did. If most seem to, the meter is too slow to say.
    const bool is_too_slow = carried_over_.size() > results_.phases.size();
    for (const Measured& measured : carried_over_) {
      if (is_too_slow) {
        fail(*measured.phase, measured.in_profile,
             "the meter reported nothing during it; make it report more often, or lengthen the phases");
      } else {
        keep(measured);
      }
    }
    results_.channel_is_dead = has_read_zero_ && results_.phases.empty();
    std::vector<std::string> warnings;
    if (!is_too_slow && !carried_over_.empty()) {
      warnings.push_back(fmt::format("In {} the meter reported no change, so its value from before is used.",
                                     count_of(carried_over_.size(), "phase")));
    }
    if (holes_ > 0) {
      warnings.push_back(
          fmt::format("In {} readings are missing for up to a tenth of the time; the mean is of the rest.",
                      count_of(holes_, "phase")));
    }
    if (!faults_.empty()) {
      warnings.push_back(left_out_warning(faults_));
    }
    return warnings;
  }

 private:
  struct Measured {
    const Phase* phase;
    bool in_profile;
    PhasePower power;
    ValueCounts values;
    double resolution_w;
  };

  /// Returns the meter's step, if the channel knows it.
  std::optional<double> read_into(PhaseScan& scan, const MeterTiming& timing, PhaseChannel& channel) {
    std::optional<double> resolution_w;
    read_in_slices(channel, scan.reach(), timing, [&](const ReadingSlice& slice) {
      results_.campaign.simulated |= std::ranges::any_of(slice.readings, &Reading::simulated);
      resolution_w = slice.resolution_w;
      scan.add(slice.readings);
    });
    return resolution_w;
  }

  void keep(const Measured& measured) {
    results_.phases.push_back(measured.power);
    if (measured.in_profile) {
      observations_.add(*measured.phase, measured.power, measured.values, measured.resolution_w);
    }
  }

  Results& results_;
  Observations& observations_;
  std::vector<Measured> carried_over_;
  std::vector<std::string> faults_;
  std::size_t holes_ = 0;
  bool has_read_zero_ = false;
};

}  // namespace

Results analyse(const Campaign& campaign, std::span<const Phase> phases, PhaseChannel& channel) {
  Results results{.campaign = campaign};
  const bool has_blocks =
      std::ranges::any_of(phases, [](const Phase& phase) { return phase.block.has_value(); });
  Observations observations;
  PhaseReader reader(results, observations);
  for (const Phase& phase : phases) {
    const bool in_profile = phase.block.has_value() == has_blocks;
    if (phase.status == PhaseStatus::failed) {
      reader.fail(phase, in_profile, phase.reason);
    } else if (phase.status == PhaseStatus::done &&
               (!campaign.finished_blocks || phase.block <= campaign.finished_blocks)) {
      reader.take(phase, in_profile, channel);
    }
  }
  const std::vector<std::string> about_phases = reader.finish();

  observations.find_step();
  results.blocks = observations.blocks();
  results.resolution_w = observations.resolution_w();
  results.profile = profile_of(observations, results);
  estimate_cpu_shares(results);
  results.drift = drift_of(results);
  results.superposition = superposition_of(results);
  for (SuperpositionRow& row : results.superposition) {
    row.lost_work = lost_work_in(observations, row.condition);
  }
  results.warnings = warnings_about(results, observations);
  results.warnings.insert(results.warnings.end(), about_phases.begin(), about_phases.end());
  return results;
}

}  // namespace wattbench
