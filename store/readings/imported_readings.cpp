#include "store/readings/imported_readings.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "store/connection/query.hpp"
#include "store/readings/recording_log.hpp"

namespace wattbench {
namespace {

/// The digest is the recording's UUID, so a change to this number would make old imports look new.
constexpr std::size_t events_per_digest = 4096;
/// This bounds the memory that the frames of a wide table take.
constexpr std::size_t samples_per_write = 65'536;

class FrameStore {
 public:
  FrameStore(Database& database, StoredReadings& stored)
      : stored_(stored),
        log_(database, stored.clock),
        digest_(derived_uuid("", stored.clock.host)),
        events_{{0, Anchor{}}, {0, RecordingBegan{stored.recording_uuid, stored.channels.source, {}}}} {}

  void add(const ChannelTraits& channel) {
    stored_.channels.channels.push_back(channel);
    events_.push_back({0, channel});
    undigested_ += channel.key + '\0' + channel.unit + '\0';
  }

  void add(Frame frame) {
    widen(heard_, frame.arrived);
    if (!lacks_its_watts(frame)) {
      widen(stored_.span, frame.arrived);
    }
    digest(frame.arrived);
    if (frame.model_error) {
      model_error_ = std::max(model_error_, frame.model_error);
      digest(*frame.model_error);
    }
    for (const Sample& sample : frame.samples) {
      if (!std::isfinite(sample.value)) {
        throw InputError("a value of {} is too large to be a reading", sample.key);
      }
      digest(sample.value);
      undigested_ += sample.left_out.empty() ? "" : "left out";
    }
    unwritten_samples_ += frame.samples.size();
    events_.push_back({0, std::move(frame)});
    if (undigested_events_ + events_.size() >= events_per_digest) {
      write_and_digest();
    } else if (unwritten_samples_ >= samples_per_write) {
      write();
    }
  }

  /// Returns a digest of all the channels and frames.
  std::string finish() {
    stored_.span = stored_.span.start <= stored_.span.end ? stored_.span : heard_;
    events_.emplace_back().what = RecordingEnded{heard_.end};
    write_and_digest();
    return digest_;
  }

  /// The largest stated error of any frame that a power model estimated, if there is such a frame.
  [[nodiscard]] std::optional<double> model_error() const { return model_error_; }

 private:
  static void widen(TimeSpan& span, Instant time) {
    span = {std::min(span.start, time), std::max(span.end, time)};
  }

  /// A file's span runs from its first sound reading to its last. A board's first report, for one, is left
  /// out.
  [[nodiscard]] bool lacks_its_watts(const Frame& frame) const {
    const auto is_sound = [](const Sample& sample) { return sample.left_out.empty(); };
    return !std::ranges::all_of(frame.samples, is_sound) &&
           std::ranges::none_of(frame.samples, [&](const Sample& sample) {
             return is_sound(sample) && stored_.channels.find(sample.key)->unit == "W";
           });
  }

  template <typename Value>
  void digest(Value value) {
    const auto bytes = std::bit_cast<std::array<char, sizeof value>>(value);
    undigested_.append(bytes.begin(), bytes.end());
  }

  void write() {
    log_.write(events_);
    undigested_events_ += events_.size();
    events_.clear();
    unwritten_samples_ = 0;
  }

  void write_and_digest() {
    write();
    undigested_events_ = 0;
    digest_ = derived_uuid(digest_, undigested_);
    undigested_.clear();
  }

  StoredReadings& stored_;
  /// The times of all the frames, with those that were left out.
  TimeSpan heard_{end_of_time, dawn_of_time};
  RecordingLog log_;
  std::string digest_;
  std::string undigested_;
  std::optional<double> model_error_;
  std::vector<RecordingEvent> events_;
  std::size_t unwritten_samples_ = 0;
  /// The number of events that have been written since the last digest.
  std::size_t undigested_events_ = 0;
};

/// A file marks rows as estimated, whereas the database marks channels. One such row marks them all.
void mark_file_as_estimated(Database& database, StoredReadings& stored, double model_error) {
  Query(database, R"(
    UPDATE channels SET is_estimated = 1 WHERE recording_id = (SELECT recording_id FROM recordings WHERE uuid = ?))")
      .run(stored.recording_uuid);
  for (ChannelTraits& channel : stored.channels.channels) {
    channel.mark_as_estimated(model_error);
  }
}

}  // namespace

StoredReadings store_readings(Database& database, const std::string& host, const std::string& source,
                              const std::function<ReadingsSummary(const ReadingsVisitor&)>& read) {
  // A file may be a pipe, so it is stored under a temporary name before its digest shows whether it is new.
  const std::string interim = new_uuid();
  StoredReadings stored{interim, {host, interim}, {source, {}}, {end_of_time, dawn_of_time}};
  database.sql().exec("SAVEPOINT readings");
  {
    FrameStore store(database, stored);
    stored.summary = read({[&](const ChannelTraits& channel) { store.add(channel); },
                           [&](Frame frame) { store.add(std::move(frame)); }});
    const std::string digest = store.finish();
    if (const auto model_error = store.model_error()) {
      mark_file_as_estimated(database, stored, *model_error);
    }
    stored.clock.boot_id = stored.recording_uuid = digest;
  }
  if (const auto earlier = Query(database, "SELECT source FROM recordings WHERE uuid = ?")
                               .with(stored.recording_uuid)
                               .only<std::string>()) {
    database.sql().exec("ROLLBACK TO readings");
    stored.channels.source = *earlier;
    stored.is_new = false;
  } else {
    Query(database, "UPDATE recordings SET uuid = ? WHERE uuid = ?").run(stored.recording_uuid, interim);
    Query(database, "UPDATE clocks SET boot_id = ? WHERE boot_id = ?").run(stored.recording_uuid, interim);
  }
  database.sql().exec("RELEASE readings");
  // A lone column of numbers can only be the power.
  if (auto& channels = stored.channels.channels; channels.size() == 1 && channels.front().unit.empty()) {
    channels.front().is_main = true;
  }
  return stored;
}

StoredSeries stored_series(Database& database, const StoredReadings& stored, std::optional<std::string> key) {
  return [&database, &stored, key = std::move(key)](std::int64_t most, const auto& visit) {
    Query rows(database, R"(
      SELECT f.frame_id, f.reported_ns, s.value FROM recordings r CROSS JOIN frames f USING (recording_id)
      CROSS JOIN samples s USING (frame_id)
      WHERE r.uuid = ?1 AND s.channel_id IN (
        SELECT channel_id FROM channels JOIN recordings USING (recording_id) WHERE uuid = ?1 AND key = coalesce(?2, key))
      ORDER BY f.reported_ns LIMIT ?3)");
    for (rows.with(stored.recording_uuid, key, most); rows.next();) {
      StoredValue row;
      rows.into(row.frame_id, row.time, row.value);
      visit(row);
    }
  };
}

void store_derived_watts(Database& database, StoredReadings& stored, const std::string& key,
                         const std::function<void(const DerivedValueSink&)>& derive) {
  ChannelTraits derived{.key = key, .unit = "W", .has_exact_window = true};
  if (const ChannelTraits& sibling = stored.channels.channels.front(); sibling.info.is_estimated) {
    derived.mark_as_estimated(sibling.accuracy.value_or(0));
  }
  stored.channels.channels.push_back(derived);
  Query add_channel(database, R"(
    INSERT OR IGNORE INTO channels (recording_id, key, unit, is_main, covers, part_of, caveat, is_apparent, is_estimated)
    SELECT recording_id, ?, 'W', 0, '', '[]', '', 0, ? FROM recordings WHERE uuid = ?)");
  if (add_channel.run(key, derived.info.is_estimated, stored.recording_uuid) == 0) {
    return;
  }
  const std::int64_t channel_id = database.sql().getLastInsertRowid();
  Query add_sample(database, insert_sql("samples", "frame_id, channel_id, value"));
  Query add_left_out(database, insert_sql("left_out_samples", "frame_id, channel_id, value, reason"));
  derive([&](std::int64_t frame_id, double value, const std::string& left_out) {
    left_out.empty() ? add_sample.run(frame_id, channel_id, value)
                     : add_left_out.run(frame_id, channel_id, value, left_out);
  });
}

void save_imported_gaps(Database& database, std::int64_t campaign, std::span<const TimeSpan> gaps,
                        const std::string& reason) {
  Query(database, "UPDATE campaign_recordings SET has_own_gaps = true WHERE campaign_id = ?").run(campaign);
  Query insert(database, insert_sql("imported_gaps", "campaign_id, start_ns, end_ns, reason"));
  for (const TimeSpan& gap : gaps) {
    insert.run(campaign, gap.start, gap.end, reason);
  }
}

std::optional<std::int64_t> find_imported_campaign(Database& database, const std::string& uuid) {
  return Query(database, "SELECT campaign_id FROM campaign_records WHERE uuid = ?")
      .with(uuid)
      .only<std::int64_t>();
}

}  // namespace wattbench
