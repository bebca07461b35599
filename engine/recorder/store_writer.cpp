#include "engine/recorder/store_writer.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <thread>
#include <utility>

#include "base/text/json.hpp"
#include "base/text/quantity.hpp"
#include "store/connection/file_guard.hpp"

namespace wattbench {
namespace {

/// SQLite's own default. A commit touches about three pages, and one more if it has activity. A page holds
/// about 200 samples.
constexpr std::size_t checkpoint_pages = 1000;
constexpr std::size_t pages_per_commit = 3;
constexpr std::size_t samples_per_page = 200;

/// How many of a frame's samples would take as much memory as the event does.
std::size_t samples_in_event(const RecordingEvent& event) {
  if (const auto* activity = std::get_if<ActivitySampled>(&event.what)) {
    return 2 * activity->sample.values.size();
  }
  const Frame* frame = std::get_if<Frame>(&event.what);
  return frame != nullptr ? frame->samples.size() : 0;
}

}  // namespace

// Each event is its length, and then a CBOR array for a frame or an object for activity. Unlike JSON's text,
// that keeps every number and byte.

bool FrameSpool::push(std::size_t recording, const Frame& frame) {
  Json samples = Json::array();
  for (const Sample& sample : frame.samples) {
    samples.push_back(Json::array({sample.key, sample.value, sample.left_out}));
  }
  return append(Json::to_cbor(Json::array({recording, frame.arrived.time_since_epoch().count(),
                                           or_null(frame.counter), frame.simulated, samples})));
}

bool FrameSpool::push(const ActivitySampled& activity) {
  const TimeSpan& span = activity.sample.span;
  return append(Json::to_cbor(Json{{"start", span.start.time_since_epoch().count()},
                                   {"end", span.end.time_since_epoch().count()},
                                   {"values", activity.sample.values},
                                   {"is_detailed", activity.is_detailed}}));
}

bool FrameSpool::append(const std::vector<std::uint8_t>& bytes) {
  if (!file_.is_open()) {
    const char* folder = secure_getenv("TMPDIR");
    file_ =
        FileDescriptor(open(folder != nullptr ? folder : "/var/tmp", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600));
  }
  // The database may be on the same disk, and will need as much room for these frames.
  if (struct statvfs disk{};
      fstatvfs(file_.get(), &disk) != 0 ||
      std::uint64_t{disk.f_bavail} * disk.f_frsize < 2 * static_cast<std::uint64_t>(end_)) {
    return false;
  }
  const auto length = static_cast<ssize_t>(bytes.size());
  constexpr ssize_t length_bytes = sizeof length;
  if (pwrite(file_.get(), &length, sizeof length, end_) != length_bytes ||
      pwrite(file_.get(), bytes.data(), bytes.size(), end_ + length_bytes) != length) {
    return false;
  }
  end_ += length_bytes + length;
  return true;
}

std::optional<RecordingEvent> FrameSpool::pop() {
  if (is_empty()) {
    return std::nullopt;
  }
  const auto read_at = [this](off_t offset, void* into, ssize_t count) {
    if (pread(file_.get(), into, static_cast<std::size_t>(count), offset) != count) {
      throw Failure("the readings that wait in a temporary file cannot be read: {}", errno_text());
    }
  };
  ssize_t length = 0;
  constexpr ssize_t length_bytes = sizeof length;
  read_at(start_, &length, length_bytes);
  std::vector<std::uint8_t> bytes(static_cast<std::size_t>(length));
  read_at(start_ + length_bytes, bytes.data(), length);
  start_ += length_bytes + length;
  if (is_empty()) {
    *this = {};
  }

  const Json fields = Json::from_cbor(bytes);
  if (fields.is_object()) {
    const auto instant = [&](const char* key) {
      return Instant(Nanoseconds(fields.at(key).get<std::int64_t>()));
    };
    return RecordingEvent{
        0, ActivitySampled{{{instant("start"), instant("end")}, fields.at("values").get<CounterValues>()},
                           fields.at("is_detailed").get<bool>()}};
  }
  Frame frame{.arrived = Instant(Nanoseconds(fields[1].get<std::int64_t>())),
              .simulated = fields[3].get<bool>()};
  if (!fields[2].is_null()) {
    frame.counter = fields[2].get<std::int64_t>();
  }
  for (const Json& sample : fields[4]) {
    frame.samples.push_back(
        {sample[0].get<std::string>(), sample[1].get<double>(), sample[2].get<std::string>()});
  }
  return RecordingEvent{fields[0].get<std::size_t>(), std::move(frame)};
}

StoreWriter::StoreWriter(const std::filesystem::path& file, Notice notice)
    : database_(file, Database::Access::streaming),
      log_(database_, this_clock()),
      notice_(std::move(notice)),
      protection_(database_.guard()->protect_recordings(notice_)) {
  database_.set_busy_timeout(2s);
}

void StoreWriter::write(std::vector<RecordingEvent>& events, bool may_checkpoint) {
  for (RecordingEvent& event : events) {
    hold(std::move(event));
  }
  events.clear();
  if (held_.empty() && spool_.is_empty()) {
    return;
  }
  try {
    write_held();
    while (auto event = spool_.pop()) {
      samples_held_ += samples_in_event(*event);
      held_.push_back(std::move(*event));
      if (samples_held_ >= most_samples_held || spool_.is_empty()) {
        write_held();
      }
    }
    if (std::exchange(fault_, std::nullopt)) {
      notice_("The database can be written again.");
    }
  } catch (const std::runtime_error& error) {
    if (!std::exchange(fault_, error.what())) {
      notice_(fmt::format("Cannot write to {}: {}. Readings wait meanwhile.", database_.file().string(),
                          error.what()));
    }
  }
  checkpoint_if_due(may_checkpoint);
}

void StoreWriter::write_held() {
  log_.write(held_);
  const bool has_activity = std::ranges::any_of(
      held_, [](const RecordingEvent& event) { return std::holds_alternative<ActivitySampled>(event.what); });
  pages_since_checkpoint_ +=
      pages_per_commit + (has_activity ? 1 : 0) + std::exchange(samples_held_, 0) / samples_per_page;
  held_.clear();
  overflow_gaps_.clear();
}

void StoreWriter::finish(Nanoseconds timeout) {
  if (!fault_ || has_given_up_) {
    return;
  }
  notice_(fmt::format("Waiting up to {} to store the last readings. Ending this program now would lose them.",
                      format_duration(timeout)));
  std::vector<RecordingEvent> none;
  for (const Instant deadline = BootClock::now() + timeout; fault_ && BootClock::now() < deadline;) {
    std::this_thread::sleep_for(200ms);
    write(none, true);
  }
  if (fault_) {
    try {
      database_.guard()->rescue_recordings(fmt::format("cannot be written ({})", *fault_));
      write(none, true);
    } catch (const Failure& error) {
      fault_ = error.what();
    }
  }
  has_given_up_ = fault_.has_value();
}

void StoreWriter::hold(RecordingEvent event) {
  const Frame* frame = std::get_if<Frame>(&event.what);
  const auto* activity = std::get_if<ActivitySampled>(&event.what);
  if ((frame == nullptr && activity == nullptr) || !fault_ ||
      (samples_held_ < most_samples_held && spool_.is_empty())) {
    samples_held_ += samples_in_event(event);
    held_.push_back(std::move(event));
    return;
  }
  if (activity != nullptr) {
    // A sample that finds no room needs no gap, because each row of activity has its own span.
    spool_.push(*activity);
    return;
  }
  if (spool_.push(event.recording, *frame)) {
    overflow_gaps_.erase(event.recording);
    return;
  }
  const auto [gap, is_new] = overflow_gaps_.try_emplace(event.recording, held_.size());
  if (is_new) {
    held_.push_back(
        {event.recording, Gap{frame->arrived, {}, "the database could not be written: " + *fault_}});
  }
  std::get<Gap>(held_[gap->second].what).end = frame->arrived;
}

void StoreWriter::checkpoint_if_due(bool may_checkpoint) {
  // On a full disk, emptying the log makes its space usable again.
  if (may_checkpoint && (fault_ || pages_since_checkpoint_ >= checkpoint_pages) &&
      database_.try_checkpoint()) {
    pages_since_checkpoint_ = 0;
  }
}

}  // namespace wattbench
