#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>

#include "base/os/identity.hpp"
#include "domain/activity/activity.hpp"
#include "domain/meter/reading.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// From `from` on, Unix time is an instant plus `utc_offset`.
struct Anchor {
  Instant from;
  Nanoseconds utc_offset{};
};

/// Returns the clock's id, and adds the clock if it is new.
std::int64_t clock_id_of(Database& database, const ClockName& clock);

struct RecordingBegan {
  std::string uuid;
  std::string source;
  Instant at;
};

/// The source has turned out to carry nodes, and this is the first of them.
struct RecordingRenamed {
  std::string source;
  Instant at;
};

/// The position of a recording's source among those that the process was given, from 1. The nodes of one
/// source share it. It is sent again whenever it may have changed.
struct RecordingNumbered {
  std::string uuid;
  int number = 0;
};

/// A gap is sent again, with the same start, when the gap ends or its reason becomes known.
struct Gap {
  Instant start;
  std::optional<Instant> end;
  std::string reason;
};

/// The readings that were missing have come after all.
struct GapFilled {
  Instant start;
};

struct TimingFound {
  std::string key;
  Instant from;
  MeterTiming timing;
};

struct InputsRejected {
  std::size_t total = 0;
};

struct RecordingEnded {
  Instant at;
};

/// The machine's activity, which belongs to the clock and not to one recording.
struct ActivitySampled {
  ActivitySample sample;
  /// The process was running a campaign, so this sample takes precedence over those of other processes.
  bool is_detailed = false;
};

/// A recording begins before anything else happens to it, and a channel's traits come before its first
/// sample.
struct RecordingEvent {
  /// The writer's own number for the recording.
  std::size_t recording = 0;
  std::variant<Frame, RecordingBegan, RecordingRenamed, RecordingNumbered, ChannelTraits, Gap, GapFilled,
               TimingFound, InputsRejected, RecordingEnded, Anchor, ActivitySampled>
      what;
};

/// Writes what this process records, on one clock.
class RecordingLog {
 public:
  RecordingLog(Database& database, ClockName clock);
  ~RecordingLog();

  /// Writes the events in one transaction. If that fails, the same events can be offered again.
  void write(std::span<const RecordingEvent> events);

 private:
  class Writer;
  std::unique_ptr<Writer> writer_;
};

}  // namespace wattbench
