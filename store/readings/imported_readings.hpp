#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "base/os/identity.hpp"
#include "domain/meter/channel_choice.hpp"
#include "domain/meter/stored_series.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// A file's readings as a recording, on a clock of their own that has no offset from UTC.
struct StoredReadings {
  /// The UUID depends only on the host and the readings, however the file was named or saved.
  std::string recording_uuid;
  ClockName clock;
  SourceChannels channels;
  TimeSpan span;
  ReadingsSummary summary;
  /// False if the readings were in the database already.
  bool is_new = true;
};

/// Stores the readings that `read` gives, unless they are stored already. Call it inside a transaction.
StoredReadings store_readings(Database& database, const std::string& host, const std::string& source,
                              const std::function<ReadingsSummary(const ReadingsVisitor&)>& read);

/// The values of one of the file's channels, or with no `key` those of all its channels.
StoredSeries stored_series(Database& database, const StoredReadings& stored, std::optional<std::string> key);

/// Adds a channel of watts to the file's, and stores the values that `derive` gives. It does not call
/// `derive` if an earlier import has stored the channel.
void store_derived_watts(Database& database, StoredReadings& stored, const std::string& key,
                         const std::function<void(const DerivedValueSink&)>& derive);

/// What counts as a gap in a file depends on how a campaign reads it, so each import keeps its own gaps.
void save_imported_gaps(Database& database, std::int64_t campaign, std::span<const TimeSpan> gaps,
                        const std::string& reason);

/// The id of the campaign with this UUID, if an earlier import has stored it.
std::optional<std::int64_t> find_imported_campaign(Database& database, const std::string& uuid);

}  // namespace wattbench
