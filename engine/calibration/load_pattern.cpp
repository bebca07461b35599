#include "engine/calibration/load_pattern.hpp"

#include <algorithm>
#include <map>
#include <random>

#include "analysis/meter/screening.hpp"
#include "analysis/meter/timing_fit.hpp"
#include "analysis/phases/alignment.hpp"
#include "analysis/phases/phase_scan.hpp"
#include "base/os/wait.hpp"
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

/// The load is off at the start and at the end. Some stretches are long, so that a long window also sees both
/// levels whole.
std::vector<Instant> switch_at_random(Load& load, Nanoseconds period, Nanoseconds duration,
                                      const std::stop_token& stop) {
  const Nanoseconds unit = std::max(period, least_stretch);
  // Two machines on one meter must not switch in step.
  std::mt19937 random(std::random_device{}());
  const std::size_t first_long = random() % 4;
  std::vector<Instant> switches;
  load.start();
  load.pause(true);
  sleep_for(unit + 1s, stop);
  for (const Instant end = BootClock::now() + duration; BootClock::now() < end || switches.size() % 2 == 0;) {
    const bool is_long = switches.size() % 7 == first_long;
    load.pause(switches.size() % 2 == 0);
    switches.push_back(BootClock::now());
    sleep_for(from_seconds(to_seconds(unit) * std::uniform_real_distribution(0.6, 2.0)(random)) +
                  (is_long ? unit + 1s : 0s),
              stop);
  }
  sleep_for(unit + 1s, stop);
  switches.push_back(BootClock::now());
  return switches;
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

PatternFits fit_to_pattern(const CampaignHost& host, const std::vector<SourceStatus>& sources,
                           const std::string& load, std::optional<Nanoseconds> duration) {
  const Nanoseconds period = *std::ranges::max(sources, {}, &SourceStatus::period).period;
  if (constexpr int least_periods = 20; duration && *duration < least_periods * period) {
    throw InputError("{} holds too few of the meter's reports; calibrate for at least {}",
                     format_duration(*duration), format_duration(least_periods * period));
  }
  duration = duration.value_or(std::max(least_duration, periods_needed * period));
  host.notice(fmt::format("Calibrating: {} goes on and off for {}.", load, format_duration(*duration)));
  LoadSet loads({parse_load(load)}, {});
  loads.size({}, host.stop);

  PatternFits found;
  std::map<std::pair<std::string, std::string>, std::vector<Reading>> heard;
  {
    const auto running = loads.prepare(load, 1, *duration + 10 * period + 1min);
    const auto subscription = host.recorder.subscribe([&](const SourceStatus& source) {
      for (const Sample& sample : source.latest->samples) {
        heard[{source.url, sample.key}].push_back({source.latest->arrived, sample.value});
      }
    });
    found.switches = switch_at_random(*running, period, *duration, host.stop);
    running->pause(false);
    running->request_stop();
    running->finish();
  }
  for (const SourceStatus& source : sources) {
    for (const ChannelTraits& channel : source.channels) {
      if (std::vector<Reading>& readings = heard[{source.url, channel.key}];
          channel.unit == "W" ||
          (channel.unit.empty() && !readings.empty() && readings.front().value != readings.back().value)) {
        const MeterTiming assumed = timing_for(channel, *source.period, {});
        std::erase_if(readings, [&](const Reading& reading) {
          return reading.reported < found.switches.front() + std::max<Nanoseconds>(1s, assumed.window);
        });
        found.fits.push_back({source.url, channel.key,
                              fit_to_switches(found.switches, sound_readings(readings, assumed), assumed)});
      }
    }
  }
  return found;
}

}  // namespace wattbench
