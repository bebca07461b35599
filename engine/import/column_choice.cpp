#include "engine/import/column_choice.hpp"

#include <algorithm>
#include <set>

#include "base/text/error.hpp"
#include "base/text/text.hpp"
#include "formats/tables/energy_counter.hpp"
#include "formats/tables/heading.hpp"

namespace wattbench {
namespace {

constexpr std::string_view derived_watts_suffix = " as watts";

std::optional<std::string> key_in_file(const std::string& typed, const SourceChannels& file) {
  if (file.find(typed) != nullptr) {
    return typed;
  }
  const auto fits = [&](const ChannelTraits& channel) { return is_column_called(channel.key, typed); };
  return std::ranges::count_if(file.channels, fits) == 1
             ? std::optional(std::ranges::find_if(file.channels, fits)->key)
             : std::nullopt;
}

/// A plus sign joins the channels of a sum, unless it is part of a column's name.
std::vector<std::string> keys_in_file(const std::string& wanted, const SourceChannels& file,
                                      const ColumnFaults& faults) {
  if (trim(wanted).empty()) {
    return {};
  }
  if (const auto key = key_in_file(wanted, file)) {
    return {*key};
  }
  std::vector<std::string> keys = split(wanted, '+');
  for (std::string& key : keys) {
    if (const auto found = key_in_file(key, file)) {
      key = *found;
    } else {
      faults.check_typed(key);
    }
  }
  return keys;
}

/// In a file that gives no unit of power, a title such as "CPU Power" shows the column.
std::vector<std::string> keys_named_power(const SourceChannels& file) {
  std::vector<std::string> keys;
  for (const ChannelTraits& channel : file.channels) {
    if (channel.unit.empty() && names_power(channel.key)) {
      keys.push_back(channel.key);
    }
  }
  if (keys.size() > 1) {
    throw InputError("there are several power channels; name one with --channel: {}", join(keys));
  }
  return keys;
}

/// Channels are summed within each frame, so those of a sum need frames in common.
void check_summable(Database& database, const StoredReadings& stored, const std::vector<std::string>& keys) {
  constexpr std::int64_t values_judged = 100'000;
  for (std::size_t index = 1; index < keys.size(); ++index) {
    std::set<std::int64_t> frames;
    bool is_shared = false;
    for (const std::string& key : {keys.front(), keys[index]}) {
      stored_series(database, stored, key)(values_judged, [&](const StoredValue& value) {
        is_shared |= !frames.insert(value.frame_id).second;
      });
    }
    if (!is_shared && keys.front() != keys[index] && std::ssize(frames) < values_judged) {
      throw InputError(
          "{} and {} cannot be summed, because their readings are not in one row, or in neighbouring rows "
          "with the same time; import each one with --channel",
          quote(keys.front()), quote(keys[index]));
    }
  }
}

void check_chosen(Database& database, const StoredReadings& stored, const ColumnFaults& faults,
                  const std::string& key) {
  faults.check(key);
  if (key.ends_with(derived_watts_suffix)) {
    faults.check(key.substr(0, key.size() - derived_watts_suffix.size()));
  }
  if (stored.channels.find(key)->unit.empty() && only_rises(stored_series(database, stored, key))) {
    throw InputError(
        "column {} only rises, like an energy counter, and the file does not give its unit; add (J), (Wh), "
        "(kWh) or (W) to its heading",
        quote(key));
  }
}

}  // namespace

ChannelChoice choose_column(Database& database, StoredReadings& stored, const LogSummary& log,
                            const std::string& wanted) {
  const SourceChannels file = stored.channels;
  std::vector<std::string> keys = keys_in_file(wanted, file, log.faults);
  const bool has_watts = std::ranges::count(file.channels, "W", &ChannelTraits::unit) > 0;
  for (const ChannelTraits& channel : file.channels) {
    if (holds_energy(channel) && (!has_watts || std::ranges::count(keys, channel.key) > 0)) {
      const std::string watts_key = channel.key + std::string(derived_watts_suffix);
      if (file.find(watts_key) == nullptr) {
        store_derived_watts(database, stored, watts_key, [&](const DerivedValueSink& sink) {
          derive_watts(channel, stored_series(database, stored, channel.key), sink);
        });
      }
      std::ranges::replace(keys, channel.key, watts_key);
    }
  }
  if (keys.empty() && !has_watts && std::ranges::none_of(file.channels, holds_energy)) {
    if (log.doubt_on_default) {
      throw InputError("{}. If the watts are in another column, name it with --channel",
                       *log.doubt_on_default);
    }
    keys = keys_named_power(file);
  }
  ChannelChoice choice = choose_power_channel({stored.channels}, join(keys, "+"));
  for (const std::string& key : choice.keys) {
    check_chosen(database, stored, log.faults, key);
  }
  check_summable(database, stored, choice.keys);
  return choice;
}

}  // namespace wattbench
