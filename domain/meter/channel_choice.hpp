#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "domain/meter/reading.hpp"

namespace wattbench {

struct SourceChannels {
  std::string source;
  std::vector<ChannelTraits> channels;
  /// The URL as the user gave it, if that is known.
  std::string given_url;

  /// Returns null if there is no such channel.
  [[nodiscard]] const ChannelTraits* find(std::string_view key) const;
};

/// The URL of one of the meters that a source carries.
std::string node_url(const std::string& source, const std::string& node);
bool is_node_url(const std::string& source);

/// One channel, or several of one source that are summed.
struct ChannelChoice {
  std::string source;
  std::vector<std::string> keys;
  /// Describes the first key's channel. It is stored with the channel, so until a campaign is evaluated it
  /// has only `is_estimated`.
  SourceInfo info;

  /// A name such as "P1" or "P4+P5".
  [[nodiscard]] std::string name() const;
  bool operator==(const ChannelChoice& other) const { return source == other.source && keys == other.keys; }
};

/// The channels that `wanted` could name: "P1", "P4+P5", "2:P1" for the second source's, or "17/P1" for a
/// node's.
std::vector<ChannelChoice> matching_channels(const std::vector<SourceChannels>& seen,
                                             std::string_view wanted);

/// The one channel that `wanted` names. If there is none or several, throws an InputError that lists the
/// channels.
ChannelChoice find_channel(const std::vector<SourceChannels>& seen, std::string_view wanted);

/// A source's main power channel or, if it has none, all its power channels.
std::vector<ChannelChoice> default_channels(const SourceChannels& source);

/// The channels that a campaign may take if the user names none: the default channels of the external meters,
/// or else of the built-in sensors, or else of the power models.
std::vector<ChannelChoice> candidate_channels(const std::vector<SourceChannels>& seen);

/// As `find_channel`, but the channel must hold power. If `wanted` is empty, there must be just one
/// candidate.
ChannelChoice choose_power_channel(const std::vector<SourceChannels>& seen, std::string_view wanted);

/// The name under which `find_channel` finds this choice and no other.
std::string full_name(const std::vector<SourceChannels>& seen, const ChannelChoice& channel);

/// The traits of the first of the chosen channels, which must be among those seen.
const ChannelTraits& traits_of(const std::vector<SourceChannels>& seen, const ChannelChoice& channel);

/// The chosen channels' sum, unless one of them is absent from the frame.
std::optional<double> value_of(const ChannelChoice& channel, const Frame& frame);

/// The message for a channel that stays at zero, with the advice on clamping safely.
std::string advice_on_dead_channel(std::string_view channel);
Diagnosis diagnose_negative_watts(const ChannelChoice& channel);

}  // namespace wattbench
