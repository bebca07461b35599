#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <variant>
#include <vector>

#include "engine/calibration/meter_choice.hpp"
#include "engine/recorder/recorder.hpp"

// Finds the live channel that measures what a power model estimates, and corrects its readings by the stored
// calibration, as a campaign's results do.
namespace wattbench {

struct WantedMeter {
  /// The meter that the model was fitted to.
  SourceInfo modelled;
  /// The channel that the user named, if any.
  std::string channel;
  /// Only these sources count. Their order gives them their numbers, as in the channel name "2:P1".
  std::vector<std::string> sources;
  /// The database that holds the calibrations, if there is one.
  std::optional<std::filesystem::path> database;
};

struct FollowedReading {
  std::string source;
  std::string channel;
  /// The value is in corrected watts.
  Reading reading;
  MeterTiming timing;
};

/// A meter that reports on change was lost, so its latest value no longer holds.
struct FollowedGap {
  Instant start;
};

/// None of the meters that have been heard is used.
struct NoMeterFollowed {
  /// The reason, as a clause.
  std::string objection;
};

using MeterNews = std::variant<FollowedReading, FollowedGap, NoMeterFollowed>;
using MeterNewsHandler = std::function<void(const MeterNews&)>;

/// Returns the meter that a campaign would take if the only channels were those that suit the model. Throws
/// InputError if there is none, or if nothing says which of several is this machine's.
Meter meter_for_model(Database& database, std::vector<SourceStatus> sources, const WantedMeter& wanted);

/// Passes on what the recorder hears from that meter, until a stop is requested. A meter that comes late, or
/// is calibrated meanwhile, is taken up.
void follow_meter(Recorder& recorder, const WantedMeter& wanted, const MeterNewsHandler& on_news,
                  const std::stop_token& stop);

}  // namespace wattbench
