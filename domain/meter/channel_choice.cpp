#include "domain/meter/channel_choice.hpp"

#include <algorithm>
#include <set>

#include "base/text/error.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

/// The keys that `wanted` names in this source. The result is empty unless the source has them all.
std::vector<std::string> match(const SourceChannels& source, std::string_view wanted) {
  if (source.find(wanted) != nullptr) {
    return {std::string(wanted)};
  }
  auto keys = split(wanted, '+');
  const bool all_found = std::ranges::all_of(keys, [&](const auto& key) { return source.find(key); });
  const bool distinct = std::set(keys.begin(), keys.end()).size() == keys.size();
  return all_found && distinct ? keys : std::vector<std::string>{};
}

std::string carrier_of(const SourceChannels& source) {
  if (!source.given_url.empty()) {
    return source.given_url;
  }
  const std::string& url = source.source;
  return is_node_url(url) ? url.substr(0, url.rfind("node=") - 1) : url;
}

/// The nodes that one source carries share its number.
std::string number_prefix(const std::vector<SourceChannels>& seen, std::size_t index) {
  std::set<std::string> carriers;
  for (const SourceChannels& source : seen) {
    carriers.insert(carrier_of(source));
    if (carrier_of(source) == carrier_of(seen[index])) {
      break;
    }
  }
  return fmt::format("{}:", carriers.size());
}

/// The prefix that picks out a source. Nodes are heard in no fixed order, so a node's prefix is its name.
std::string prefix_of(const std::vector<SourceChannels>& seen, std::size_t index) {
  constexpr std::string_view mark = "node=";
  const std::string& url = seen[index].source;
  const auto node = url.rfind(mark);
  return !is_node_url(url) ? number_prefix(seen, index)
                           : url.substr(node + mark.size(), url.find('&', node) - node - mark.size()) + "/";
}

void check_no_overlap(const SourceChannels& source, const std::vector<std::string>& keys) {
  for (const std::string& key : keys) {
    for (const std::string& whole : source.find(key)->part_of) {
      if (std::ranges::count(keys, whole) > 0) {
        throw InputError("{} is part of {}, so their sum would count it twice", key, whole);
      }
    }
  }
}

std::string list_channels(const std::vector<SourceChannels>& seen, bool power_only) {
  std::vector<std::string> names;
  for (std::size_t index = 0; index < seen.size(); ++index) {
    for (const ChannelTraits& channel : seen[index].channels) {
      if (!power_only || channel.unit == "W") {
        names.push_back((seen.size() > 1 ? prefix_of(seen, index) : "") + channel.key);
      }
    }
  }
  return names.empty() ? "none" : join(names);
}

ChannelChoice default_channel(const std::vector<SourceChannels>& seen) {
  const std::vector<ChannelChoice> candidates = candidate_channels(seen);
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

const ChannelTraits* SourceChannels::find(std::string_view key) const {
  const auto found = std::ranges::find(channels, key, &ChannelTraits::key);
  return found == channels.end() ? nullptr : &*found;
}

std::string node_url(const std::string& source, const std::string& node) {
  return fmt::format("{}{}node={}", source, source.find('?') == std::string::npos ? '?' : '&', node);
}

bool is_node_url(const std::string& source) {
  return source.find("?node=") != std::string::npos || source.find("&node=") != std::string::npos;
}

std::vector<ChannelChoice> default_channels(const SourceChannels& source) {
  const bool has_main = std::ranges::any_of(source.channels, &ChannelTraits::is_main);
  std::vector<ChannelChoice> choices;
  for (const ChannelTraits& channel : source.channels) {
    if (has_main ? channel.is_main : channel.unit == "W") {
      choices.push_back({source.source, {channel.key}, channel.info});
    }
  }
  return choices;
}

std::vector<ChannelChoice> candidate_channels(const std::vector<SourceChannels>& seen) {
  std::vector<ChannelChoice> external;
  std::vector<ChannelChoice> built_in;
  std::vector<ChannelChoice> estimated;
  for (const SourceChannels& source : seen) {
    for (const ChannelChoice& channel : default_channels(source)) {
      std::vector<ChannelChoice>& measured = channel.info.is_built_in() ? built_in : external;
      (channel.info.is_estimated ? estimated : measured).push_back(channel);
    }
  }
  if (!external.empty()) {
    return external;
  }
  return built_in.empty() ? estimated : built_in;
}

std::string full_name(const std::vector<SourceChannels>& seen, const ChannelChoice& channel) {
  const auto index = static_cast<std::size_t>(
      std::ranges::find(seen, channel.source, &SourceChannels::source) - seen.begin());
  return (seen.size() > 1 && index < seen.size() ? prefix_of(seen, index) : "") + channel.name();
}

const ChannelTraits& traits_of(const std::vector<SourceChannels>& seen, const ChannelChoice& channel) {
  return *std::ranges::find(seen, channel.source, &SourceChannels::source)->find(channel.keys.front());
}

std::string ChannelChoice::name() const { return join(keys, "+"); }

std::vector<ChannelChoice> matching_channels(const std::vector<SourceChannels>& seen,
                                             std::string_view wanted) {
  wanted = trim(wanted);
  std::vector<ChannelChoice> matches;
  for (std::size_t index = 0; index < seen.size(); ++index) {
    auto keys = match(seen[index], wanted);
    for (const std::string& prefix : {prefix_of(seen, index), number_prefix(seen, index)}) {
      if (keys.empty() && wanted.starts_with(prefix)) {
        keys = match(seen[index], wanted.substr(prefix.size()));
      }
    }
    if (!keys.empty()) {
      matches.push_back({seen[index].source, keys, seen[index].find(keys.front())->info});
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
    const auto first =
        std::ranges::find(seen, matches.front().source, &SourceChannels::source) - seen.begin();
    throw InputError(
        "several sources have a channel {0}; put the source's number or the node first, as in --channel "
        "{1}{0}",
        matches.front().name(), prefix_of(seen, static_cast<std::size_t>(first)));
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
    if (const std::string& unit = source.find(key)->unit; unit != "W" && !unit.empty()) {
      throw InputError("channel {} is in {}, not watts; power channels: {}", key, unit,
                       list_channels(seen, true));
    }
  }
  check_no_overlap(source, choice.keys);
  return choice;
}

std::optional<double> value_of(const ChannelChoice& channel, const Frame& frame) {
  double sum = 0;
  for (const std::string& key : channel.keys) {
    const auto value = frame.value(key);
    if (!value) {
      return std::nullopt;
    }
    sum += *value;
  }
  return sum;
}

Diagnosis diagnose_negative_watts(const ChannelChoice& channel) {
  return {fmt::format("Channel {} reads negative watts: the clamp is probably on backwards.", channel.name()),
          fmt::format("Turn it round, or add {}.reversed to the source's options.", channel.keys.front())};
}

std::string advice_on_dead_channel(std::string_view channel) {
  return fmt::format(
      "channel {} stays at zero. Check that it is the input with the clamp. A clamp round a whole lead reads "
      "zero: clamp one insulated conductor on a ready-made line splitter. Never open a mains lead. Plug the "
      "clamp into the meter before closing it.",
      channel);
}

}  // namespace wattbench
