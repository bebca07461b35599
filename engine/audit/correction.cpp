#include "engine/audit/correction.hpp"

#include <algorithm>
#include <cmath>

#include "base/text/error.hpp"
#include "base/text/text.hpp"
#include "store/campaigns/campaigns.hpp"
#include "store/readings/calibrations.hpp"

namespace wattbench {
namespace {

/// A channel that follows the reference less closely than this may be measuring something else.
constexpr double least_r_squared_to_store = 0.8;
/// Under a steady load, only the agreement of the means shows that two channels measure the same power.
constexpr double most_steady_bias_to_store = 0.25;

const ChannelAudit& only_channel(const Audit& audit) {
  if (audit.channels.size() > 1) {
    std::vector<std::string> names(audit.channels.size());
    std::ranges::transform(audit.channels, names.begin(),
                           [](const ChannelAudit& each) { return each.meter.name; });
    throw InputError("a correction is stored for one channel at a time; name it with --channel: {}",
                     join(names));
  }
  return audit.channels.at(0);
}

/// Returns why this channel cannot be calibrated against this reference, whatever their readings.
std::optional<std::string> objection_to_meters(const ChannelAudit& audited, const AuditedMeter& reference) {
  const AuditedMeter& meter = audited.meter;
  if (meter.channel.keys.size() > 1) {
    return "it is a sum, and each of its channels has a scale of its own";
  }
  if (meter.provenance.estimated) {
    return "it holds a power model's estimates; fit the model again instead";
  }
  if (reference.provenance.estimated || (reference.provenance.simulated && !meter.provenance.simulated)) {
    return "the reference's watts are not measurements";
  }
  if (audited.covers_other_part) {
    return fmt::format("it measures {}, whereas the reference measures {}", meter.covers, reference.covers);
  }
  if (meter.channel.info.identity.empty()) {
    return "its readings do not say which meter they came from, as those of an imported file never do. "
           "Record "
           "both meters at once, with a --source for each";
  }
  return meter.has_mixed_scales ? std::optional("its scale changed while it was recorded") : std::nullopt;
}

std::optional<std::string> objection_to_readings(const std::optional<ChannelErrors>& errors) {
  if (!errors) {
    return "it has no readings at the same time as the reference";
  }
  if (errors->has_varied && errors->r_squared < least_r_squared_to_store) {
    return fmt::format("it does not follow the reference, which explains only {:.0f} % of its variance",
                       100 * errors->r_squared);
  }
  if (!errors->has_varied && std::abs(errors->bias.value) > most_steady_bias_to_store) {
    return "it is far from the reference, and the power did not vary enough to show that both measure the "
           "same "
           "machine. Audit a campaign with larger loads";
  }
  return std::nullopt;
}

/// The audit judged the values after the recorded scale, so the correction is applied on top of that scale.
/// Without a line, the channel is taken to be proportional to the true power.
Scale corrected_scale(const Scale& recorded, const ChannelErrors& errors) {
  const double gain = errors.line ? errors.line->gain.value : 1 + errors.bias.value;
  const double offset_w = errors.line ? errors.line->offset_w.value : 0;
  return {recorded.gain / gain, (recorded.zero_offset - offset_w) / gain, recorded.curvature / gain,
          recorded.curved_until};
}

/// The lag and the slack cover every place that the window may have, so that a reading which counts toward a
/// phase has seen only that phase.
std::optional<TimingFit> corrected_timing(const MeterTiming& recorded, const ChannelErrors& errors,
                                          const MeterTiming& reference) {
  if (!errors.timing || !errors.timing->window || recorded.on_change || recorded.is_computed()) {
    return std::nullopt;
  }
  const auto range_of = [](Interval range_s) {
    return DurationRange{from_seconds(range_s.low), from_seconds(range_s.high)};
  };
  const AuditedTiming& timing = *errors.timing;
  // A reference whose own lag was never measured is taken to lag by up to one of its periods.
  const bool is_lag_known =
      reference.origin != TimingOrigin::period && reference.origin != TimingOrigin::device;
  const Nanoseconds earliest = from_seconds(timing.delay.range_s.high + timing.window->range_s.high / 2) +
                               (is_lag_known ? reference.slack / 2 : reference.period);
  TimingFit fit{.period = recorded.period,
                .window = std::max<Nanoseconds>(1ms, from_seconds(timing.window->value_s)),
                .lag = std::max<Nanoseconds>(0s, from_seconds(timing.lag.range_s.low)),
                .window_range = range_of(timing.window->range_s),
                .lag_range = range_of(timing.lag.range_s),
                .r_squared = errors.r_squared,
                .noise_w = errors.line ? errors.line->residual_w : errors.rms_error_w,
                .responds = true,
                .is_used = true};
  fit.slack = std::max<Nanoseconds>(0s, earliest - fit.lag - fit.window);
  return fit;
}

Campaign calibration_from(const Audit& audit, const AuditedMeter& meter) {
  Campaign campaign = new_campaign(CampaignKind::calibration);
  campaign.status = CampaignStatus::done;
  campaign.channel = meter.channel;
  campaign.simulated = meter.provenance.simulated;
  campaign.label = "audit";
  campaign.notes = fmt::format("From the audit of {} against channel {} of {}.",
                               audit.campaign ? "the campaign " + audit.campaign->uuid : "a recording",
                               audit.reference.channel.name(), audit.reference.channel.source);
  return campaign;
}

}  // namespace

StoredCorrection store_correction(Database& database, const Audit& audit) {
  const ChannelAudit& audited = only_channel(audit);
  const AuditedMeter& meter = audited.meter;
  const std::string& key = meter.channel.keys.front();
  auto objection = objection_to_meters(audited, audit.reference);
  objection = objection ? objection : objection_to_readings(audited.errors);
  const auto input = own_recorded_input(database, meter.recording_id, key);
  if (objection || !input) {
    throw InputError(
        "no correction is stored for channel {}, because {}", meter.name,
        objection.value_or("another machine recorded it, and a calibration applies only where it was made"));
  }
  const ChannelErrors& errors = *audited.errors;
  const Scale& recorded = meter.timing.scale;
  const Reference reference{.source = meter.channel.source,
                            .key = key,
                            .true_w = errors.mean.reference_w,
                            .printed = (errors.mean.channel_w - recorded.zero_offset) / recorded.gain,
                            .scale = corrected_scale(recorded, errors),
                            .verifies_scale = true,
                            .given_gain = input->given_gain};
  std::optional<TimingFit> fit = corrected_timing(meter.timing, errors, audit.reference.timing);
  Campaign campaign = calibration_from(audit, meter);
  database.transaction([&] {
    save_campaign(database, campaign);
    // The recording tells later campaigns which meter this was. None of its readings take the new scale.
    attach_recording(database, campaign.id, input->recording_uuid, input->started);
    detach_recordings(database, campaign.id, input->started);
    save_reference(database, campaign.id, reference);
    if (fit) {
      // An audit does not measure the rise under the calibration's load, so the last one is kept.
      const auto earlier = latest_fit(database, meter.channel.info.identity);
      fit->rise_w = earlier && earlier->fit.responds ? earlier->fit.rise_w : 0;
      save_audited_fit(database, campaign.id, {meter.channel.source, key, *fit});
    }
  });
  return {campaign.id,
          meter.name,
          reference.scale.gain,
          reference.scale.zero_offset,
          fit ? std::optional(to_seconds(fit->window)) : std::nullopt,
          fit ? std::optional(errors.timing->lag.value_s) : std::nullopt};
}

}  // namespace wattbench
