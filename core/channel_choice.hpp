#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/reading.hpp"

namespace wattbench {

struct SourceChannels {
  std::string source;
  std::vector<ChannelTraits> channels;
};

/// One channel, or several of one source that are summed.
struct ChannelChoice {
  std::string source;
  std::vector<std::string> keys;

  /// "P1", or "P4+P5"
  [[nodiscard]] std::string name() const;
  bool operator==(const ChannelChoice&) const = default;
};

/// The channels that `wanted` could name: "P1", "P4+P5", or "2:P1" for the second source's.
std::vector<ChannelChoice> matching_channels(const std::vector<SourceChannels>& seen,
                                             std::string_view wanted);

/// The one that it does name. Otherwise throws an InputError that lists those seen.
ChannelChoice find_channel(const std::vector<SourceChannels>& seen, std::string_view wanted);

/// The same, but it must hold power. With nothing wanted: the only power channel, or the main one.
ChannelChoice choose_power_channel(const std::vector<SourceChannels>& seen, std::string_view wanted);

/// The chosen channels' sum, unless one of them is absent from the frame.
std::optional<double> value_of(const ChannelChoice& channel, const Frame& frame);

/// The message for a channel that stays at zero, with the advice on clamping safely.
std::string advice_on_dead_channel(std::string_view channel);

}  // namespace wattbench
