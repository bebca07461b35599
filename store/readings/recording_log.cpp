#include "store/readings/recording_log.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "base/os/process_stat.hpp"
#include "base/text/json.hpp"
#include "store/connection/query.hpp"
#include "store/readings/activity_rows.hpp"
#include "store/readings/recordings.hpp"
#include "store/readings/timings.hpp"

namespace wattbench {

class RecordingLog::Writer {
 public:
  Writer(Database& database, ClockName clock) : database_(database), clock_(std::move(clock)) {}

  void write(std::span<const RecordingEvent> events) {
    // The ids of new recordings and channels must be forgotten if the transaction fails.
    const bool takes_ids = std::ranges::any_of(events, [](const RecordingEvent& event) {
      return std::holds_alternative<RecordingBegan>(event.what) ||
             std::holds_alternative<ChannelTraits>(event.what);
    });
    auto before = takes_ids ? std::optional(recordings_) : std::nullopt;
    const bool has_only_readings = std::ranges::all_of(events, [](const RecordingEvent& event) {
      return std::holds_alternative<Frame>(event.what) ||
             std::holds_alternative<InputsRejected>(event.what) ||
             std::holds_alternative<ActivitySampled>(event.what);
    });
    try {
      database_.transaction(
          [&] {
            if (!inserts_ || inserts_->file != database_.file()) {
              inserts_.emplace(database_);
            }
            for (const RecordingEvent& event : events) {
              std::visit([&](const auto& what) { apply(recordings_[event.recording], what); }, event.what);
            }
          },
          has_only_readings ? Database::Changes::new_readings : Database::Changes::any);
    } catch (...) {
      if (before) {
        recordings_ = std::move(*before);
      }
      throw;
    }
  }

 private:
  struct Ids {
    std::int64_t recording = 0;
    std::unordered_map<std::string, std::int64_t> channels;
  };

  /// These are tied to the file, and so are made again after a rescue.
  struct Inserts {
    explicit Inserts(Database& database)
        : file(database.file()),
          presence(announce_recorder(database)),
          frame(database, insert_sql("frames", "recording_id, arrived_ns, counter, simulated")),
          sample(database, insert_sql("samples", "frame_id, channel_id, value")),
          left_out(database, insert_sql("left_out_samples", "frame_id, channel_id, value, reason")),
          activity(database) {}

    std::filesystem::path file;
    FileDescriptor presence;
    Query frame;
    Query sample;
    Query left_out;
    ActivityInserts activity;
  };

  void apply(Ids& ids, const Frame& frame) {
    inserts_->frame.run(ids.recording, frame.arrived, frame.counter, frame.simulated);
    const std::int64_t frame_id = database_.sql().getLastInsertRowid();
    for (const Sample& sample : frame.samples) {
      const std::int64_t channel_id = ids.channels.at(sample.key);
      if (sample.left_out.empty()) {
        inserts_->sample.run(frame_id, channel_id, sample.value);
      } else {
        inserts_->left_out.run(frame_id, channel_id, sample.value, sample.left_out);
      }
    }
  }

  void apply(Ids& /*ids*/, const ActivitySampled& activity) {
    inserts_->activity.add(clock_, activity.sample, activity.is_detailed);
  }

  void apply(Ids& ids, const RecordingBegan& began) {
    const std::int64_t clock_id = clock_id_of(database_, clock_);
    Query(database_, insert_sql("recordings", "uuid, clock_id, source, pid, process_start_ticks, started_ns"))
        .run(began.uuid, clock_id, began.source, getpid(), stat_of(getpid()).value().start_ticks, began.at);
    ids.recording = database_.sql().getLastInsertRowid();
    end_inherited_gaps(clock_id, began.source, began.at);
  }

  void apply(Ids& ids, const RecordingRenamed& renamed) {
    Query(database_, "UPDATE recordings SET source = ? WHERE recording_id = ?")
        .run(renamed.source, ids.recording);
    end_inherited_gaps(clock_id_of(database_, clock_), renamed.source, renamed.at);
  }

  void apply(Ids& /*ids*/, const RecordingNumbered& numbered) {
    Query(database_, "UPDATE recordings SET source_number = ? WHERE uuid = ?")
        .run(numbered.number, numbered.uuid);
  }

  /// A killed recorder leaves an open gap. It lasts until now, which may be on a later boot's clock.
  void end_inherited_gaps(std::int64_t clock_id, const std::string& source, Instant now) {
    Query(database_, R"(
      WITH offsets AS (SELECT clock_id, utc_offset_ns, max(from_ns) FROM clock_anchors GROUP BY clock_id)
      UPDATE recording_gaps SET end_ns = max(start_ns, ?1 + new.utc_offset_ns - old.utc_offset_ns)
      FROM recordings r JOIN clocks k ON k.clock_id = r.clock_id JOIN offsets old ON old.clock_id = r.clock_id,
        offsets new
      WHERE r.recording_id = recording_gaps.recording_id AND end_ns IS NULL AND r.ended_ns IS NOT NULL
        AND r.source = ?2 AND k.host = ?3 AND new.clock_id = ?4)")
        .run(now, source, clock_.host, clock_id);
  }

  void apply(Ids& ids, const ChannelTraits& channel) {
    Query(database_, insert_sql("channels", R"(
    recording_id, key, unit, is_main, covers, part_of, caveat, least_w, is_apparent, scope, device, identity, is_shared,
    is_estimated)"))
        .run(ids.recording, channel.key, channel.unit, channel.is_main, channel.covers,
             to_text(channel.part_of), channel.caveat.value_or(Diagnosis{}).text(), channel.least_w,
             channel.is_apparent, channel.info.scope, channel.info.device, channel.info.identity,
             channel.info.is_shared, channel.info.is_estimated);
    ids.channels[channel.key] = database_.sql().getLastInsertRowid();
  }

  void apply(Ids& ids, const Gap& gap) {
    Query(database_, insert_sql("recording_gaps", "recording_id, start_ns, end_ns, reason", "REPLACE"))
        .run(ids.recording, gap.start, gap.end, gap.reason);
  }

  void apply(Ids& ids, const GapFilled& gap) {
    Query(database_, "DELETE FROM recording_gaps WHERE recording_id = ? AND start_ns = ?")
        .run(ids.recording, gap.start);
  }

  void apply(Ids& ids, const TimingFound& found) {
    insert_timing(database_, ids.channels.at(found.key), found.from, std::nullopt, found.timing);
  }

  void apply(Ids& ids, const InputsRejected& rejected) {
    Query(database_, "UPDATE recordings SET rejected_inputs = ? WHERE recording_id = ?")
        .run(rejected.total, ids.recording);
  }

  void apply(Ids& ids, const RecordingEnded& ended) {
    Query(database_, "UPDATE recordings SET ended_ns = ? WHERE recording_id = ?")
        .run(ended.at, ids.recording);
  }

  /// A clock's first anchor covers all its past. A later one is kept only if the wall clock has stepped.
  void apply(Ids& /*ids*/, const Anchor& anchor) {
    const std::int64_t clock_id = clock_id_of(database_, clock_);
    Query anchors(database_,
                  "SELECT utc_offset_ns FROM clock_anchors WHERE clock_id = ? ORDER BY from_ns DESC");
    const auto latest = anchors.with(clock_id).only<Nanoseconds>();
    if (!latest || std::chrono::abs(*latest - anchor.utc_offset) > clock_step_threshold) {
      Query(database_, insert_sql("clock_anchors", "clock_id, from_ns, utc_offset_ns", "REPLACE"))
          .run(clock_id, latest ? anchor.from : dawn_of_time, anchor.utc_offset);
    }
  }

  Database& database_;
  ClockName clock_;
  std::map<std::size_t, Ids> recordings_;
  std::optional<Inserts> inserts_;
};

RecordingLog::RecordingLog(Database& database, ClockName clock)
    : writer_(std::make_unique<Writer>(database, std::move(clock))) {}

RecordingLog::~RecordingLog() = default;

void RecordingLog::write(std::span<const RecordingEvent> events) { writer_->write(events); }

std::int64_t clock_id_of(Database& database, const ClockName& clock) {
  Query find(database, "SELECT clock_id FROM clocks WHERE host = ? AND boot_id = ?");
  if (const auto id = find.with(clock.host, clock.boot_id).only<std::int64_t>()) {
    return *id;
  }
  Query(database, insert_sql("clocks", "host, boot_id")).run(clock.host, clock.boot_id);
  return database.sql().getLastInsertRowid();
}

}  // namespace wattbench
