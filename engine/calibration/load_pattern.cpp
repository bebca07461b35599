#include "engine/calibration/load_pattern.hpp"

#include <algorithm>
#include <map>
#include <random>

#include "analysis/meter/screening.hpp"
#include "analysis/meter/timing_fit.hpp"
#include "analysis/phases/alignment.hpp"
#include "analysis/phases/phase_scan.hpp"
#include "base/text/error.hpp"
#include "base/text/quantity.hpp"
#include "domain/meter/channel_choice.hpp"
#include "engine/calibration/sensor_match.hpp"
#include "engine/run/heard_bench.hpp"
#include "workloads/loads/load_set.hpp"

namespace wattbench {
namespace {

/// Power takes some tens of milliseconds to follow a load, so shorter stretches would not reach their level.
constexpr Nanoseconds least_stretch = 250ms;
constexpr int periods_needed = 36;
constexpr Nanoseconds least_duration = 15s;
constexpr int least_pattern_periods = 20;
constexpr Nanoseconds least_quick_duration = 6s;

/// The readings of each channel, by its source and its key.
using HeardReadings = std::map<std::pair<std::string, std::string>, std::vector<Reading>>;

std::vector<ChannelFit> fit_channels(const std::vector<SourceStatus>& sources, HeardReadings heard,
                                     const std::vector<Instant>& switches) {
  std::vector<ChannelFit> fits;
  for (const SourceStatus& source : sources) {
    for (const ChannelTraits& channel : source.channels) {
      if (std::vector<Reading>& readings = heard[{source.url, channel.key}];
          channel.unit == "W" ||
          (channel.unit.empty() && !readings.empty() && readings.front().value != readings.back().value)) {
        const MeterTiming assumed = timing_for(channel, *source.period, {});
        std::erase_if(readings, [&](const Reading& reading) {
          return reading.reported < switches.front() + std::max<Nanoseconds>(1s, assumed.window);
        });
        fits.push_back(
            {source.url, channel.key, fit_to_switches(switches, sound_readings(readings, assumed), assumed)});
      }
    }
  }
  return fits;
}

bool are_sharp(std::vector<ChannelFit> fits, const std::optional<ChannelChoice>& channel) {
  std::erase_if(fits, [&](const ChannelFit& each) {
    return !each.fit.responds ||
           (channel && (each.source != channel->source || std::ranges::count(channel->keys, each.key) == 0));
  });
  return !fits.empty() && std::ranges::all_of(fits, is_sharp, &ChannelFit::fit);
}

}  // namespace

std::string gpu_pattern_load(const std::string& index) { return fmt::format("gpu.compute:{}@max", index); }

std::string pattern_load_for(const ChannelChoice& channel, const LoadSpecs& loads) {
  return channel.info.sees_cpu() ? cpu_pattern_load : gpu_pattern_load(gpu_measured_by(channel, loads));
}

double rise_under(const CampaignHost& host, const ChannelChoice& channel, const MeterTiming& timing,
                  const std::string& load) {
  const Nanoseconds stretch = std::max<Nanoseconds>(1s, shortest_phase(timing));
  LoadSet loads({parse_load(load)}, {});
  loads.size({}, host.stop);
  LiveBench bench(host.recorder, channel, host.stop);
  const auto running = loads.prepare(load, 1, stretch);
  running->start();
  const Instant on = bench.now();
  bench.wait_until(on + stretch);
  running->request_stop();
  running->finish();
  const Instant off = bench.now();
  bench.wait_until(off + stretch + timing.lag);
  const std::vector<Reading> readings = bench.readings_since(on);
  PhaseScan loaded({on, on + stretch}, timing);
  PhaseScan unloaded({off, off + stretch}, timing);
  loaded.add(readings);
  unloaded.add(readings);
  return loaded.fault() || unloaded.fault() ? 0 : loaded.power().watts - unloaded.power().watts;
}

/// The load is off at the start and at the end. Some stretches are long, so that a long window also sees both
/// levels whole.
std::vector<Instant> switch_at_random(Load& load, Bench& bench, Nanoseconds period, Nanoseconds duration,
                                      std::uint32_t seed) {
  const Nanoseconds unit = std::max(period, least_stretch);
  std::mt19937 random(seed);
  const std::size_t first_long = random() % 4;
  std::vector<Instant> switches;
  load.pause(true);
  bench.wait_until(bench.now() + unit + 1s);
  for (const Instant end = bench.now() + duration; bench.now() < end || switches.size() % 2 == 0;) {
    const bool is_long = switches.size() % 7 == first_long;
    load.pause(switches.size() % 2 == 0);
    switches.push_back(bench.now());
    bench.wait_until(bench.now() +
                     from_seconds(to_seconds(unit) * std::uniform_real_distribution(0.6, 2.0)(random)) +
                     (is_long ? unit + 1s : 0s));
  }
  bench.wait_until(bench.now() + unit + 1s);
  switches.push_back(bench.now());
  return switches;
}

Nanoseconds quick_pattern_duration(Nanoseconds period) {
  return std::max(least_quick_duration, least_pattern_periods * period);
}

bool is_sharp(const TimingFit& fit) {
  constexpr double least_r_squared = 0.97;
  const Nanoseconds tolerance = std::max<Nanoseconds>(100ms, fit.period / 20);
  return fit.responds && fit.r_squared >= least_r_squared &&
         fit.window_range.high - fit.window_range.low < 2 * tolerance &&
         fit.lag_range.high - fit.lag_range.low < tolerance;
}

PatternFits fit_to_pattern(const CampaignHost& host, const std::vector<SourceStatus>& sources,
                           const PatternChoice& choice) {
  const auto& [load, duration, is_quick, channel] = choice;
  const Nanoseconds period = *std::ranges::max(sources, {}, &SourceStatus::period).period;
  if (duration && *duration < least_pattern_periods * period) {
    throw InputError("{} holds too few of the meter's reports; calibrate for at least {}",
                     format_duration(*duration), format_duration(least_pattern_periods * period));
  }
  const Nanoseconds full = duration.value_or(std::max(least_duration, periods_needed * period));
  const Nanoseconds first = is_quick ? quick_pattern_duration(period) : full;
  host.notice(fmt::format("Calibrating: {} goes on and off for {}.", *load, format_duration(first)));
  LoadSet loads({parse_load(*load)}, {});
  loads.size({}, host.stop);
  const auto running = loads.prepare(*load, 1, full + 20 * period + 1min);
  running->start();

  PatternFits found;
  HeardReadings heard;
  const auto drive_for = [&](Nanoseconds length) {
    const auto subscription = host.recorder.subscribe([&](const SourceStatus& source) {
      for (const Sample& sample : source.latest->samples) {
        heard[{source.url, sample.key}].push_back({source.latest->arrived, sample.value});
      }
    });
    HeardBench clock({}, host.stop);
    // Two machines on one meter must not switch in step.
    return switch_at_random(*running, clock, period, length, std::random_device{}());
  };
  found.switches = drive_for(first);
  found.fits = fit_channels(sources, heard, found.switches);
  if (first < full && !are_sharp(found.fits, channel)) {
    host.notice(fmt::format("The timing is not clear yet, so it goes on for {} more.",
                            format_duration(full - first)));
    const std::vector<Instant> more = drive_for(full - first);
    // The load stayed off from the end of one pattern to the start of the next.
    found.switches.pop_back();
    found.switches.insert(found.switches.end(), more.begin() + 1, more.end());
    found.fits = fit_channels(sources, heard, found.switches);
  }
  running->pause(false);
  running->request_stop();
  running->finish();
  return found;
}

}  // namespace wattbench
