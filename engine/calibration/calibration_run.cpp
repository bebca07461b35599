#include "engine/calibration/calibration_run.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/meter/curves.hpp"
#include "analysis/meter/screening.hpp"
#include "analysis/stats/statistics.hpp"
#include "base/text/quantity.hpp"
#include "domain/campaign/condition.hpp"
#include "engine/calibration/meter_check.hpp"
#include "engine/run/heard_bench.hpp"
#include "store/readings/calibrations.hpp"
#include "workloads/loads/catalogue.hpp"

namespace wattbench {
namespace {

/// Points taken further apart than this may be of another clamp or another wiring.
constexpr Nanoseconds longest_series_pause = 12h;
/// Two references that differ by less than this share count as one point that was measured again.
constexpr double same_point_share = 0.05;
constexpr double most_unsteadiness = 0.02;

double printed_now(const CampaignHost& host, const CalibrationRequest& request, const Meter& meter,
                   const Scale& shown) {
  const Nanoseconds duration = request.duration.value_or(std::max<Nanoseconds>(5s, 6 * meter.timing.period));
  host.notice(fmt::format("Reading channel {} for {}, as {:g} W. Keep that load steady.",
                          meter.channel.name(), format_duration(duration), *request.reference_w));
  LiveBench bench(host.recorder, meter.channel, host.stop);
  const Instant start = bench.now();
  bench.wait_until(start + duration);
  std::vector<double> printed;
  for (const Reading& reading :
       sound_readings(bench.readings_since(start - meter.timing.lookback()), meter.timing)) {
    printed.push_back((reading.value - shown.zero_offset) / shown.gain);
  }
  if (printed.size() < (meter.timing.on_change ? 1U : 3U)) {
    throw Failure("channel {} gave too few readings in {}; allow more time with --for", meter.channel.name(),
                  format_duration(duration));
  }
  const double mean = meter.timing.on_change ? printed.back() : mean_of(printed);
  if (*request.reference_w > 0 && mean == 0) {
    throw InputError("{}", advice_on_dead_channel(meter.channel.name()));
  }
  if (*request.reference_w > 0 && !meter.timing.on_change &&
      estimate_of(printed).standard_error > most_unsteadiness * std::abs(mean)) {
    throw InputError(
        "channel {} moved between {:g} and {:g}, which is too unsteady for a reference; use a steady load, "
        "or more time with --for",
        meter.channel.name(), std::ranges::min(printed), std::ranges::max(printed));
  }
  return mean;
}

Reference take_reference(const CampaignHost& host, const CalibrationRequest& request, const Meter& meter,
                         const ChannelTraits& channel) {
  const Scale& shown = channel.scale;
  if (meter.channel.keys.size() > 1) {
    throw InputError(
        "each clamp has a scale of its own; give --reference for one channel at a time, as in --channel {}",
        meter.channel.keys.front());
  }
  Reference reference{meter.channel.source, meter.channel.keys.front(), *request.reference_w,
                      printed_now(host, request, meter, shown)};
  reference.given_gain = shown.gain;
  std::vector<Point> points{{reference.printed, reference.true_w}};
  const std::vector<DatedReference> earlier = references_of(host.database, channel.info.identity, shown.gain);
  const bool goes_on = !request.forgets && !earlier.empty() &&
                       std::chrono::system_clock::now() - earlier.front().taken < longest_series_pause;
  reference.points = goes_on ? earlier.front().reference.points + 1 : 1;
  for (const auto& [old, taken, campaign] :
       std::span(earlier).first(std::min(earlier.size(), reference.points - 1))) {
    if (std::ranges::none_of(points, [true_w = old.true_w](Point point) {
          return std::abs(point.y - true_w) <= same_point_share * true_w;
        })) {
      points.push_back({old.printed, old.true_w});
    }
  }
  reference.scale = fit_scale(points, shown.gain);
  reference.verifies_scale = std::ranges::any_of(points, [](Point point) { return point.y > 0; });
  return reference;
}

}  // namespace

SettingReaders calibration_readers(CalibrationRequest& request) {
  const auto read_load = [&](const Setting& value) {
    const LoadSpecs loads = recognise_condition(value.text()).loads;
    const LoadSpec load = loads.size() == 1 && !loads.front().level.is_given() ? loads.front() : LoadSpec{};
    if (load.family != "cpu" && load.family != "gpu" && load.family != "gpu:" + load.device) {
      value.refuse("write cpu, gpu or gpu:N");
    }
    request.load = load.is_on_gpu() ? gpu_pattern_load(load.device) : cpu_pattern_load;
  };
  return {
      {"channel", [&](const Setting& value) { request.channel = value.text(); }},
      {"reference",
       [&](const Setting& value) { request.reference_w = value.text() == "0" ? 0 : value.as(parse_watts); }},
      {"forget", [&](const Setting& value) { request.forgets = value.flag(); }},
      {"load", read_load},
      {"for", [&](const Setting& value) { request.duration = value.as(parse_duration); }}};
}

PreparedCampaign prepare_calibration(const CalibrationRequest& request, const CampaignHost& host,
                                     const Campaign& campaign) {
  if (request.forgets && !request.reference_w) {
    throw InputError("--forget begins a new series of reference points, so it goes with --reference");
  }
  const Plan plan{.channel = request.channel};
  const std::vector<SourceStatus> sources = await_sources(host, plan.channel);
  std::optional<Meter> meter = find_meter(host.database, sources, plan);
  if (meter && meter->channel.info.is_estimated) {
    throw InputError(
        "{} gives a power model's estimates, which have no window, lag or scale to calibrate; calibrate the "
        "meter, "
        "and then fit the model again",
        meter->channel.source);
  }
  if (meter && meter->timing.on_change && !request.reference_w) {
    throw InputError(
        "a meter that reports on change has no window or lag to fit; its scale can be set with --reference");
  }
  if (!meter || !request.reference_w) {
    meter = calibrate_meter(host, sources, plan,
                            {request.load, request.reference_w ? std::nullopt : request.duration});
  }
  std::optional<Reference> reference;
  if (request.reference_w) {
    reference = take_reference(host, request, *meter, traits_of(channels_of(sources), meter->channel));
    MeterTiming& timing = meter->timings.at(reference->key);
    timing.scale = reference->scale;
    timing.scale_verified = reference->verifies_scale;
  }
  return {*meter, [&host, &campaign, reference] {
            if (reference) {
              save_reference(host.database, campaign.id, *reference);
            }
          }};
}

}  // namespace wattbench
