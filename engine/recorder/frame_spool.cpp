#include "engine/recorder/frame_spool.hpp"

#include <fcntl.h>
#include <sys/statvfs.h>

#include <cstdint>
#include <cstdlib>
#include <vector>

#include "base/text/error.hpp"
#include "base/text/json.hpp"

namespace wattbench {

// Each frame is its length, and then a CBOR array. Unlike JSON's text, that keeps every number and byte.

bool FrameSpool::push(std::size_t recording, const Frame& frame) {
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
  Json samples = Json::array();
  for (const Sample& sample : frame.samples) {
    samples.push_back(Json::array({sample.key, sample.value, sample.left_out}));
  }
  const std::vector<std::uint8_t> bytes =
      Json::to_cbor(Json::array({recording, frame.arrived.time_since_epoch().count(), or_null(frame.counter),
                                 frame.simulated, samples}));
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

}  // namespace wattbench
