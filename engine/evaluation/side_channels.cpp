#include "engine/evaluation/side_channels.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/phases/phase_scan.hpp"
#include "analysis/phases/shared_readings.hpp"
#include "base/text/text.hpp"
#include "store/readings/channel_reader.hpp"

namespace wattbench {
namespace {

/// Only this many periods at the end of a phase are read. They show its state, and bound the cost.
constexpr int periods_read = 1000;
/// A lower frequency is that of the mains, and not a processor's clock.
constexpr double least_clock_hz = 1e6;

std::vector<std::optional<double>> means_of(Database& database, const ChannelChoice& channel,
                                            std::span<const Phase> phases) {
  ChannelReader reader(database, channel);
  std::vector<std::optional<double>> means(phases.size());
  for (std::size_t index = 0; index < phases.size(); ++index) {
    if (const auto timing = reader.open(phases[index])) {
      const TimeSpan span =
          shared_window_in(phases[index].span, reader, *timing).value_or(phases[index].span);
      PhaseScan scan({span.end - std::min(span.length(), periods_read * timing->period), span.end}, *timing,
                     {.is_screened = false});
      scan.add(reader.reported_in(scan.reach()).readings);
      if (const auto fault = scan.fault(); !fault || fault->kind == PhaseFault::Kind::zero) {
        means[index] = scan.power().watts;
      }
    }
  }
  return means;
}

std::string number_in_key(const std::string& key) {
  return key.substr(key.find_last_not_of("0123456789") + 1);
}

/// Finds the channel with this unit. Among several, it prefers the one with the same number as the clamp.
const ChannelTraits* companion(const SourceChannels& source, const ChannelChoice& channel,
                               std::string_view unit) {
  const ChannelTraits* found = nullptr;
  for (const ChannelTraits& other : source.channels) {
    if (other.unit == unit &&
        (found == nullptr || number_in_key(other.key) == number_in_key(channel.keys.front()))) {
      found = &other;
    }
  }
  return found;
}

}  // namespace

void read_side_channels(Database& database, const SourceChannels& source, const ChannelChoice& channel,
                        std::span<Phase> phases, bool is_imported) {
  const auto fill = [&](const ChannelTraits& side, std::optional<double> Surroundings::* field,
                        double least = -HUGE_VAL) {
    const auto means = means_of(database, {source.source, {side.key}}, phases);
    for (std::size_t index = 0; index < phases.size(); ++index) {
      if (auto& value = phases[index].surroundings.*field; !value && means[index] >= least) {
        value = means[index];
      }
    }
  };
  for (const ChannelTraits& side : source.channels) {
    if (side.unit == "Hz") {
      fill(side, &Surroundings::clock_hz, least_clock_hz);
    } else if (side.unit == "degC" && is_imported) {
      fill(side, &Surroundings::temperature_c);
    } else if (to_lower(side.key).starts_with("throttle")) {
      fill(side, &Surroundings::throttled);
    }
  }
  const ChannelTraits* volts = companion(source, channel, "V");
  const ChannelTraits* amperes = companion(source, channel, "A");
  if (volts != nullptr && amperes != nullptr && channel.keys.size() == 1) {
    const auto means_v = means_of(database, {source.source, {volts->key}}, phases);
    const auto means_a = means_of(database, {source.source, {amperes->key}}, phases);
    for (std::size_t index = 0; index < phases.size(); ++index) {
      // On a DC supply, true watts are volts times amperes too.
      if (constexpr double least_ac_v = 85; means_v[index] >= least_ac_v && means_a[index]) {
        phases[index].surroundings.apparent_va = *means_v[index] * *means_a[index];
      }
    }
  }
}

}  // namespace wattbench
