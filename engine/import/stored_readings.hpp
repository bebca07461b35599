#pragma once

#include <functional>
#include <string>

#include "base/os/identity.hpp"
#include "domain/meter/channel_choice.hpp"
#include "store/connection/database.hpp"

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

struct StoredValue {
  std::int64_t frame_id = 0;
  Instant time;
  double value = 0;
};

/// Visits a channel's sound values in order of time, up to `most` of them if that is given.
void visit_stored(Database& database, const StoredReadings& stored, const std::string& key,
                  const std::function<void(const StoredValue&)>& visit, std::optional<int> most = {});

}  // namespace wattbench
