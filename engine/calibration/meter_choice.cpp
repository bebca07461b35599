#include "engine/calibration/meter_choice.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "analysis/phases/alignment.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "domain/campaign/condition.hpp"
#include "engine/calibration/meter_check.hpp"
#include "engine/calibration/stored_calibration.hpp"

namespace wattbench {
namespace {

/// A channel whose fit is below this share of the best one's only senses the load through the mains voltage.
constexpr double least_share_of_best = 0.7;
/// An input that rises by less than this share of another's rise only picks up crosstalk from it.
constexpr double most_crosstalk = 0.05;

const SourceStatus& source_of(const std::vector<SourceStatus>& sources, const ChannelChoice& channel) {
  return *std::ranges::find(sources, channel.source, &SourceStatus::url);
}

/// The fit of a channel that responded to the load pattern.
std::optional<TimingFit> fit_of(const std::vector<ChannelFit>& fits, const std::string& source,
                                const std::string& key) {
  const auto found = std::ranges::find_if(fits, [&](const ChannelFit& fit) {
    return fit.source == source && fit.key == key && fit.fit.responds;
  });
  return found == fits.end() ? std::nullopt : std::optional(found->fit);
}

/// The channels of one report share their timing, so a fit with another timing comes from a neighbour's load.
bool keeps_step_with(const TimingFit& fit, const TimingFit& best) {
  const Nanoseconds apart = fit.lag + fit.window / 2 - best.lag - best.window / 2;
  return fit.r_squared >= least_share_of_best * best.r_squared &&
         std::chrono::abs(apart) <= std::max<Nanoseconds>(best.period / 4, 50ms);
}

bool has_given_timing(const Plan& plan, const SourceStatus& source) {
  return plan.timing.window || plan.timing.lag || source.given.window || source.given.lag;
}

/// A counter's window is exact, a plug is too slow to follow a pattern, and a GPU's sensor needs a load on
/// the GPU.
bool would_gain_from_fit(const Plan& plan, const SourceStatus& source, const ChannelTraits& channel) {
  const bool needs_gpu = !channel.info.sees_cpu();
  const bool has_gpu_load = plan.loads.empty() || std::ranges::any_of(plan.loads, &LoadSpec::is_on_gpu);
  return plan.calibrate && !has_given_timing(plan, source) && !channel.on_change && !source.cadence &&
         !channel.has_exact_window && !channel.info.is_estimated && (!needs_gpu || has_gpu_load);
}

Meter meter_for(Database& database, const std::vector<SourceStatus>& sources, const Plan& plan,
                const ChannelChoice& chosen, PatternFits calibration) {
  const SourceStatus& source = source_of(sources, chosen);
  const ChannelTraits first = traits_of(channels_of(sources), chosen);
  Meter meter{
      .channel = chosen, .simulated = source.latest->simulated, .calibration = std::move(calibration)};
  const std::vector<ChannelFit>& fits = meter.calibration.fits;
  for (const ChannelTraits& channel : source.channels) {
    // The channels of one report share their timing, unless the device says otherwise.
    const bool is_alike = channel.window == first.window;
    const auto own_fit = fit_of(fits, source.url, channel.key);
    const auto fit = !own_fit && is_alike ? fit_of(fits, source.url, first.key) : own_fit;
    const MeterTiming timing = source.given.applied_to(
        calibrated_timing(database, channel.info.identity, timing_for(channel, *source.period, {}), fit));
    meter.timings[channel.key] = is_alike ? plan.timing.applied_to(timing) : timing;
  }
  meter.timing = meter.timings.at(first.key);
  meter.lacks_timing = would_gain_from_fit(plan, source, first) &&
                       std::ranges::any_of(chosen.keys, [&](const std::string& key) {
                         return !fit_of(fits, source.url, key);
                       });
  const auto fit = fit_of(fits, source.url, first.key);
  if (fit && !first.info.is_built_in() && would_gain_from_fit(plan, source, first)) {
    meter.calibrated_rise_w = std::abs(fit->rise_w);
  }
  return meter;
}

[[noreturn]] void refuse_still_channel(const std::vector<SourceChannels>& seen,
                                       const std::optional<ChannelChoice>& chosen,
                                       const std::optional<ChannelChoice>& responding,
                                       const std::string& load) {
  const std::string fault =
      chosen ? fmt::format("channel {} does not respond to {}", full_name(seen, *chosen), load)
             : "no channel responds to " + load;
  if (responding && responding != chosen) {
    throw InputError("{0}, but {1} does, so that is this machine's; give --channel {1}", fault,
                     full_name(seen, *responding));
  }
  throw InputError(
      "{}. Check that the meter measures this machine and that no other program keeps it busy; --window and "
      "--lag skip this check",
      fault);
}

}  // namespace

std::optional<ChannelChoice> responding_channels(const std::vector<SourceChannels>& seen,
                                                 const std::vector<ChannelFit>& fits) {
  const auto fit_for = [&](const ChannelChoice& channel) {
    return fit_of(fits, channel.source, channel.keys.front());
  };
  std::vector<ChannelChoice> following = candidate_channels(seen);
  std::erase_if(following, [&](const ChannelChoice& channel) { return !fit_for(channel); });
  if (following.empty()) {
    return std::nullopt;
  }
  const ChannelChoice closest = std::ranges::max(
      following, {}, [&](const ChannelChoice& channel) { return fit_for(channel)->r_squared; });
  std::erase_if(following, [&](const ChannelChoice& channel) {
    return channel.source != closest.source || !keeps_step_with(*fit_for(channel), *fit_for(closest));
  });
  const auto rise_w = [&](const ChannelChoice& channel) { return std::abs(fit_for(channel)->rise_w); };
  const double largest_rise_w = rise_w(std::ranges::max(following, {}, rise_w));
  ChannelChoice choice{closest.source, {}, closest.info};
  std::vector<std::string> wholes;
  for (const ChannelChoice& channel : following) {
    if (rise_w(channel) >= most_crosstalk * largest_rise_w) {
      choice.keys.push_back(channel.keys.front());
      std::ranges::copy(traits_of(seen, channel).part_of, std::back_inserter(wholes));
    }
  }
  std::erase_if(choice.keys, [&](const std::string& key) { return std::ranges::count(wholes, key) > 0; });
  return choice;
}

std::optional<Meter> find_meter(Database& database, const std::vector<SourceStatus>& sources,
                                const Plan& plan) {
  const std::vector<SourceChannels> seen = channels_of(sources);
  const std::vector<ChannelFit> fits = stored_fits(database, sources);
  const std::vector<ChannelChoice> candidates = candidate_channels(seen);
  if (trim(plan.channel).empty() && candidates.size() > 1) {
    if (const auto calibrated = calibrated_channel(database, seen)) {
      return meter_for(database, sources, plan, *calibrated, {fits});
    }
    if (const auto responding = responding_channels(seen, fits); responding && responding->keys.size() == 1) {
      return meter_for(database, sources, plan, *responding, {fits});
    }
    if (std::ranges::all_of(candidates, [&](const ChannelChoice& channel) {
          return would_gain_from_fit(plan, source_of(sources, channel), traits_of(seen, channel));
        })) {
      return std::nullopt;
    }
  }
  return meter_for(database, sources, plan, choose_power_channel(seen, plan.channel), {fits});
}

Meter calibrate_meter(const CampaignHost& host, const std::vector<SourceStatus>& sources, const Plan& plan,
                      PatternChoice pattern) {
  const std::vector<SourceChannels> seen = channels_of(sources);
  const std::vector<ChannelChoice> candidates = candidate_channels(seen);
  const auto chosen = trim(plan.channel).empty() && candidates.size() > 1
                          ? std::nullopt
                          : std::optional(choose_power_channel(seen, plan.channel));
  if (!pattern.load) {
    pattern.load = pattern_load_for(chosen ? *chosen : candidates.front(), plan.loads);
  }
  std::vector<SourceStatus> watched = sources;
  std::erase_if(watched, [&](const SourceStatus& source) {
    return !source.period || (source.url != chosen.value_or(ChannelChoice{}).source &&
                              std::ranges::count(candidates, source.url, &ChannelChoice::source) == 0);
  });
  pattern.channel = chosen;
  PatternFits calibration = fit_to_pattern(host, watched, pattern);

  const auto responding = responding_channels(seen, calibration.fits);
  // A server may draw from one of its two supplies only.
  const auto responds = [&](const std::string& key) {
    return fit_of(calibration.fits, chosen->source, key).has_value();
  };
  if (chosen ? std::ranges::none_of(chosen->keys, responds) : !responding) {
    refuse_still_channel(seen, chosen, responding, *pattern.load);
  }
  // Two supplies and two clamps on one wire give the same readings, and only the first may be summed.
  if (!chosen && responding->keys.size() > 1) {
    throw InputError(
        "channels {} all follow this machine. If they are its separate supplies, give --channel {}; if they "
        "carry the same current, give --channel for one of them. Later campaigns will remember the choice",
        join(responding->keys), full_name(seen, *responding));
  }
  return meter_for(host.database, sources, plan, chosen ? *chosen : *responding, std::move(calibration));
}

bool still_responds(const CampaignHost& host, const Meter& meter) {
  constexpr double least_share_of_rise = 0.25;
  return !meter.calibrated_rise_w ||
         std::abs(rise_under(host, meter.channel, meter.timing, cpu_pattern_load)) >=
             least_share_of_rise * *meter.calibrated_rise_w;
}

void check_phase_length(const Plan& plan, const MeterTiming& timing) {
  if (plan.phase && *plan.phase < shortest_phase(timing)) {
    throw InputError(
        "a phase of {} is too short: the meter's period is {} and its window {}, so no reading may lie "
        "wholly inside one. Use --phase {}s or longer",
        format_duration(*plan.phase), format_duration(timing.period), format_duration(timing.window),
        std::chrono::ceil<std::chrono::seconds>(shortest_phase(timing)).count());
  }
}

}  // namespace wattbench
