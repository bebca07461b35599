#include "store/readings/recordings.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <charconv>

#include "base/os/identity.hpp"
#include "base/os/process_stat.hpp"
#include "store/connection/query.hpp"

namespace wattbench {
namespace {

constexpr int pid_bits = 22;

/// The lock is on the folder, because closing a descriptor of the database would drop SQLite's own locks.
FileDescriptor open_folder_of(const Database& database) {
  std::error_code unreadable;
  const auto folder = std::filesystem::weakly_canonical(database.file(), unreadable).parent_path();
  return FileDescriptor(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

/// A process announces itself by locking one byte, whose offset is made from its id and start time.
struct flock lock_of_process(short type, int pid, std::int64_t start_ticks) {
  return {.l_type = type, .l_whence = SEEK_SET, .l_start = (start_ticks << pid_bits) + pid, .l_len = 1};
}

bool is_announced(const Database& database, int pid, std::int64_t start_ticks) {
  struct flock lock = lock_of_process(F_WRLCK, pid, start_ticks);
  return fcntl(open_folder_of(database).get(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

/// A range that lies beyond every process's byte, at an offset that stands for the campaign. The process that
/// runs it locks the one byte of the range whose index is its id.
struct flock range_of_campaign(short type, const std::string& uuid) {
  constexpr std::int64_t first_offset = std::int64_t{1} << 62;
  std::uint32_t first_group = 0;
  std::from_chars(uuid.data(), uuid.data() + uuid.size(), first_group, 16);
  return {.l_type = type,
          .l_whence = SEEK_SET,
          .l_start = first_offset + (std::int64_t{first_group} << pid_bits),
          .l_len = 1 << pid_bits};
}

/// The process that has announced the campaign, or zero if it is in another PID namespace.
std::optional<int> announcer_of(const Database& database, const std::string& uuid) {
  const struct flock range = range_of_campaign(F_WRLCK, uuid);
  struct flock found = range;
  if (fcntl(open_folder_of(database).get(), F_OFD_GETLK, &found) != 0 || found.l_type == F_UNLCK) {
    return std::nullopt;
  }
  const auto pid = static_cast<int>(found.l_start - range.l_start);
  const auto process = stat_of(pid);
  return process && is_announced(database, pid, process->start_ticks) ? pid : 0;
}

std::vector<LiveRecording> open_recordings(Database& database, bool alive) {
  const ClockName clock = this_clock();
  Query rows(database, R"(
    SELECT uuid, source,
      (SELECT simulated FROM frames f WHERE f.recording_id = r.recording_id ORDER BY reported_ns DESC LIMIT 1),
      pid, process_start_ticks, boot_id = ?1
    FROM recordings r JOIN clocks USING (clock_id)
    WHERE ended_ns IS NULL AND pid IS NOT NULL AND host = ?2 ORDER BY recording_id)");
  std::vector<LiveRecording> found;
  rows.with(clock.boot_id, clock.host);
  for (const auto& [uuid, source, simulated, pid, start_ticks, is_of_this_boot] :
       rows.tuples<std::string, std::string, bool, int, std::int64_t, bool>()) {
    const auto process = stat_of(pid);
    const bool is_visible = process && !process->is_zombie && process->start_ticks == start_ticks;
    if ((is_of_this_boot && (is_visible || is_announced(database, pid, start_ticks))) == alive) {
      found.push_back({uuid, source, is_visible ? pid : 0, simulated});
    }
  }
  return found;
}

}  // namespace

FileDescriptor announce_recorder(const Database& database) {
  FileDescriptor folder = open_folder_of(database);
  struct flock lock = lock_of_process(F_RDLCK, getpid(), stat_of(getpid()).value().start_ticks);
  fcntl(folder.get(), F_OFD_SETLK, &lock);
  return folder;
}

FileDescriptor announce_campaign(const Database& database, const std::string& uuid) {
  FileDescriptor folder = announce_recorder(database);
  struct flock lock = range_of_campaign(F_RDLCK, uuid);
  lock.l_start += getpid();
  lock.l_len = 1;
  fcntl(folder.get(), F_OFD_SETLK, &lock);
  return folder;
}

std::vector<LiveRecording> live_recordings(Database& database) { return open_recordings(database, true); }

std::optional<int> pid_behind(Database& database, std::int64_t campaign) {
  Query attached(database, R"(
    SELECT 1 FROM campaign_recordings JOIN recordings USING (recording_id)
    WHERE campaign_id = ? AND until_ns IS NULL AND uuid = ?)");
  for (const LiveRecording& recording : live_recordings(database)) {
    if (attached.with(campaign, recording.uuid).only<bool>()) {
      return recording.pid;
    }
  }
  const auto uuid = Query(database, "SELECT uuid FROM campaign_records WHERE campaign_id = ?")
                        .with(campaign)
                        .only<std::string>();
  return uuid ? announcer_of(database, *uuid) : std::nullopt;
}

void end_orphaned_recordings(Database& database) {
  for (const LiveRecording& orphan : open_recordings(database, false)) {
    database.prepare_to_change({"recordings", "recording_gaps"});
    database.transaction([&] {
      // The recording may have ended properly since it was listed.
      const int ended = Query(database, R"(
        UPDATE recordings SET ended_ns = coalesce(
          (SELECT max(reported_ns) FROM frames f WHERE f.recording_id = recordings.recording_id), started_ns)
        WHERE uuid = ? AND ended_ns IS NULL)")
                            .run(orphan.uuid);
      if (ended > 0) {
        Query(database, R"(
          INSERT OR IGNORE INTO recording_gaps (recording_id, start_ns, end_ns, reason)
          SELECT recording_id, ended_ns, NULL, 'the recorder was killed or lost power' FROM recordings WHERE uuid = ?)")
            .run(orphan.uuid);
      }
    });
  }
}

std::vector<std::int64_t> orphaned_campaigns(Database& database) {
  Query rows(database, R"(
    SELECT campaign_id, uuid FROM campaign_records c WHERE status = 'running' AND NOT is_copy AND host = ? AND NOT EXISTS (
      SELECT 1 FROM campaign_recordings l JOIN recordings r USING (recording_id)
      WHERE l.campaign_id = c.campaign_id AND l.until_ns IS NULL AND r.ended_ns IS NULL))");
  std::vector<std::int64_t> campaigns;
  for (const auto& [id, uuid] : rows.with(this_clock().host).tuples<std::int64_t, std::string>()) {
    if (!announcer_of(database, uuid)) {
      campaigns.push_back(id);
    }
  }
  return campaigns;
}

void end_with_recordings(Database& database, std::int64_t campaign, PhaseStatus status) {
  Query(database, R"(
    UPDATE phase_records SET status = ?2, end_ns = max(start_ns, coalesce(
      (SELECT max(r.ended_ns) FROM campaign_recordings l JOIN recordings r USING (recording_id)
       WHERE l.campaign_id = ?1 AND l.until_ns IS NULL), start_ns))
    WHERE campaign_id = ?1 AND status = 'running')")
      .run(campaign, status);
  Query(database, R"(
    UPDATE campaign_recordings
    SET until_ns = (SELECT ended_ns FROM recordings r WHERE r.recording_id = campaign_recordings.recording_id)
    WHERE campaign_id = ? AND until_ns IS NULL)")
      .run(campaign);
}

}  // namespace wattbench
