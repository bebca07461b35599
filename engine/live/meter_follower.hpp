#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "domain/activity/live_power.hpp"
#include "domain/meter/channel_choice.hpp"

namespace wattbench {

/// Picks out the live channel that measures what a power model estimates, and averages it over time. Every
/// method may be called from any thread.
class MeterFollower {
 public:
  /// `modelled` describes the meter that the model was fitted to. `channel` is the one that the user named,
  /// or empty. The order of `sources` gives them their numbers, as in the channel name "2:P1".
  MeterFollower(SourceInfo modelled, std::string channel, const std::vector<std::string>& sources);

  /// Takes a frame of any source. The frames of a model source are ignored.
  void hear(const SourceChannels& source, const Frame& frame);

  /// The result is empty if no channel suits the model, or if its readings cover under half of the span.
  [[nodiscard]] std::optional<MeteredPower> mean_over(TimeSpan span) const;

  /// Says why none of the meters that have been heard is used, as a clause. It is empty if one is.
  [[nodiscard]] std::string objection() const;

 private:
  [[nodiscard]] bool suits(const SourceInfo& info) const;
  [[nodiscard]] ChannelChoice suitable_channel() const;
  void choose_channel();
  [[nodiscard]] MeterTiming timing() const;

  SourceInfo modelled_;
  std::string wanted_;
  mutable std::mutex mutex_;
  std::vector<SourceChannels> seen_;
  std::optional<ChannelChoice> chosen_;
  std::string objection_;
  std::deque<Reading> readings_;
};

}  // namespace wattbench
