#pragma once

#include <optional>
#include <string>
#include <vector>

#include "domain/meter/calibration.hpp"
#include "domain/meter/channel_choice.hpp"
#include "engine/run/host.hpp"
#include "engine/run/runner.hpp"
#include "workloads/loads/load.hpp"

namespace wattbench {

struct PatternFits {
  /// A fit for every power channel of the sources.
  std::vector<ChannelFit> fits;
  /// When the load went off and on, in turn.
  std::vector<Instant> switches;
};

constexpr const char* cpu_pattern_load = "cpu.fma@max";
std::string gpu_pattern_load(const std::string& index);

/// The load that a channel is sure to see: its own card's for a GPU's sensor, and otherwise the CPU's.
std::string pattern_load_for(const ChannelChoice& channel, const LoadSpecs& loads);

/// The watts that a load adds in one short stretch, or zero if the readings do not say.
double rise_under(const CampaignHost& host, const ChannelChoice& channel, const MeterTiming& timing,
                  const std::string& load);

/// Switches a load that has started on and off at random for about this long, and returns when it went off
/// and on, in turn. The load is paused at the end.
std::vector<Instant> switch_at_random(Load& load, Bench& bench, Nanoseconds period, Nanoseconds duration,
                                      std::uint32_t seed);

/// The length of the pattern that a campaign tries first.
Nanoseconds quick_pattern_duration(Nanoseconds period);

/// Whether a fit is so clear that a longer pattern would add nothing.
bool is_sharp(const TimingFit& fit);

struct PatternChoice {
  /// By default, this is a load that the channel is sure to see.
  std::optional<std::string> load;
  std::optional<Nanoseconds> duration;
  /// The pattern ends early if the fit of `channel` is sharp by then or, without one, every fit that
  /// responds.
  bool is_quick = false;
  std::optional<ChannelChoice> channel;
};

/// Switches the chosen load on and off at random, and fits the timing of each of these sources' channels to
/// that.
PatternFits fit_to_pattern(const CampaignHost& host, const std::vector<SourceStatus>& sources,
                           const PatternChoice& choice);

}  // namespace wattbench
