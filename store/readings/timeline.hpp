#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "domain/meter/channel_choice.hpp"
#include "store/readings/recording_log.hpp"

// Readings in the order of time, whether or not they lie in a phase.
namespace wattbench {

/// All or part of one recording.
struct Stretch {
  std::int64_t recording_id = 0;
  std::optional<std::int64_t> campaign;
  std::string host;
  std::string source;
  std::int64_t clock_id = 0;
  /// One that is still open ends at its latest frame.
  TimeSpan span;
  /// At its start.
  Nanoseconds utc_offset{};
  std::size_t frames = 0;
  std::vector<std::string> power_keys;
  /// In order, and cut to the span.
  std::vector<Gap> gaps;
};

/// In the order in which they were recorded.
std::vector<Stretch> stretches_of_campaign(Database& database, std::int64_t campaign);

/// The latest live recording that has a frame, and those that ran beside it. None if there is none.
std::vector<Stretch> latest_recordings(Database& database);

/// The clock of each of a campaign's phases, by the phase's id.
std::map<std::int64_t, std::int64_t> clocks_of_phases(Database& database, std::int64_t campaign);

using VisitReading = std::function<void(std::size_t channel, const Reading&, const MeterTiming&)>;

/// In one pass, each reading of those channels and sums that the stretch has, with its scale applied and the
/// timing that the `readings` view gives it.
void read_stretch(Database& database, const Stretch& stretch, const std::vector<ChannelChoice>& channels,
                  const VisitReading& visit);

}  // namespace wattbench
