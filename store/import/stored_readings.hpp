#pragma once

#include <functional>
#include <string>

#include "core/channel_choice.hpp"
#include "core/identity.hpp"
#include "store/database.hpp"

namespace wattbench {

/// A file's readings as a recording, on a clock of their own that has no offset from UTC.
struct StoredReadings {
  /// It depends only on the host and the readings, however the file was named or saved.
  std::string recording_uuid;
  ClockName clock;
  SourceChannels channels;
  TimeSpan span;
  ReadingsSummary summary;
  /// False if they were in the database already.
  bool is_new = true;
};

/// Stores what `read` gives, unless the same is there. Call it inside a transaction.
StoredReadings store_readings(Database& database, const std::string& host, const std::string& source,
                              const std::function<ReadingsSummary(const ReadingsVisitor&)>& read);

/// The median interval between a channel's readings. Nothing if they all have one time.
std::optional<Nanoseconds> period_of(Database& database, const std::string& recording_uuid,
                                     const std::string& key);

/// Notes each silence that is long for this period.
void store_gaps(Database& database, const std::string& recording_uuid, Nanoseconds period);

}  // namespace wattbench
