#include "core/channel_choice.hpp"

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"

namespace wattbench {
namespace {

const ChannelTraits* find_key(const SourceChannels& source, std::string_view key) {
  const auto found = std::ranges::find(source.channels, key, &ChannelTraits::key);
  return found == source.channels.end() ? nullptr : &*found;
}

/// The keys that `wanted` names in this source; none unless it has them all.
std::vector<std::string> match(const SourceChannels& source, std::string_view wanted) {
  if (find_key(source, wanted) != nullptr) {
    return {std::string(wanted)};
  }
  auto keys = split(wanted, '+');
  const bool all_found = std::ranges::all_of(keys, [&](const auto& key) { return find_key(source, key); });
  const bool distinct = std::set(keys.begin(), keys.end()).size() == keys.size();
  return all_found && distinct ? keys : std::vector<std::string>{};
}

std::string prefix_of(std::size_t source_index) { return fmt::format("{}:", source_index + 1); }

std::string list_channels(const std::vector<SourceChannels>& seen, bool power_only) {
  std::vector<std::string> names;
  for (std::size_t index = 0; index < seen.size(); ++index) {
    for (const ChannelTraits& channel : seen[index].channels) {
      if (!power_only || channel.unit == "W") {
        names.push_back((seen.size() > 1 ? prefix_of(index) : "") + channel.key);
      }
    }
  }
  return names.empty() ? "none" : join(names);
}

ChannelChoice default_channel(const std::vector<SourceChannels>& seen) {
  std::vector<ChannelChoice> candidates;
  for (const SourceChannels& source : seen) {
    const bool has_main = std::ranges::any_of(source.channels, &ChannelTraits::is_main);
    for (const ChannelTraits& channel : source.channels) {
      if (has_main ? channel.is_main : channel.unit == "W") {
        candidates.push_back({source.source, {channel.key}});
      }
    }
  }
  if (candidates.empty()) {
    throw InputError("no channel is known to hold watts; name one with --channel. Channels seen: {}",
                     list_channels(seen, false));
  }
  if (candidates.size() > 1) {
    throw InputError("there are several power channels; name one with --channel: {}",
                     list_channels(seen, true));
  }
  return candidates.front();
}

}  // namespace

std::string ChannelChoice::name() const { return join(keys, "+"); }

std::vector<ChannelChoice> matching_channels(const std::vector<SourceChannels>& seen,
                                             std::string_view wanted) {
  wanted = trim(wanted);
  std::vector<ChannelChoice> matches;
  for (std::size_t index = 0; index < seen.size(); ++index) {
    auto keys = match(seen[index], wanted);
    if (const std::string prefix = prefix_of(index); keys.empty() && wanted.starts_with(prefix)) {
      keys = match(seen[index], wanted.substr(prefix.size()));
    }
    if (!keys.empty()) {
      matches.push_back({seen[index].source, std::move(keys)});
    }
  }
  return matches;
}

ChannelChoice find_channel(const std::vector<SourceChannels>& seen, std::string_view wanted) {
  const std::vector<ChannelChoice> matches = matching_channels(seen, wanted);
  if (matches.empty()) {
    throw InputError("there is no channel {}; give --channel one of those seen: {}", quote(wanted),
                     list_channels(seen, false));
  }
  if (matches.size() > 1) {
    throw InputError(
        "several sources have a channel {0}; put the source's number first, as in --channel 1:{0}", wanted);
  }
  return matches.front();
}

ChannelChoice choose_power_channel(const std::vector<SourceChannels>& seen, std::string_view wanted) {
  if (trim(wanted).empty()) {
    return default_channel(seen);
  }
  ChannelChoice choice = find_channel(seen, wanted);
  const SourceChannels& source = *std::ranges::find(seen, choice.source, &SourceChannels::source);
  for (const std::string& key : choice.keys) {
    // With no known unit, the user's choice is the only evidence there is.
    if (const std::string& unit = find_key(source, key)->unit; unit != "W" && !unit.empty()) {
      throw InputError("channel {} is in {}, not watts; power channels: {}", key, unit,
                       list_channels(seen, true));
    }
  }
  return choice;
}

std::optional<double> value_of(const ChannelChoice& channel, const Frame& frame) {
  double sum = 0;
  for (const std::string& key : channel.keys) {
    const auto sample = std::ranges::find(frame.samples, key, &Sample::key);
    if (sample == frame.samples.end()) {
      return std::nullopt;
    }
    sum += sample->value;
  }
  return sum;
}

std::string advice_on_dead_channel(std::string_view channel) {
  return fmt::format(
      "channel {} stays at zero. Check that it is the input with the clamp. A clamp round a whole lead reads "
      "zero: clamp one insulated conductor on a ready-made line splitter. Never open a mains lead. Plug the "
      "clamp into the meter before closing it.",
      channel);
}

}  // namespace wattbench
