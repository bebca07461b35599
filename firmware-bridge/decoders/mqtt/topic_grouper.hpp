#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "firmware-bridge/decoders/frame_sink.hpp"

namespace wattbench {

/// Puts emonHub's one-topic-a-key messages back into frames, each stamped with its first message's arrival.
///
/// Nothing marks the end of a frame. It ends when the counter or any other key comes again, or at its
/// deadline.
class TopicGrouper {
 public:
  explicit TopicGrouper(FrameSink& sink) : sink_(sink) {}

  /// The payload is a number, or a word for a missing one.
  void add(std::string_view key, std::string_view payload, Instant arrived);

  /// The time at which to call `close` if nothing more comes, provided that a frame is open.
  [[nodiscard]] std::optional<Instant> deadline() const;
  void close();
  /// Drops the open frame, which has come whole in another way.
  void discard();

 private:
  FrameSink& sink_;
  std::vector<std::string> keys_;
  std::vector<Sample> samples_;
  Instant first_arrival_;
  Instant last_arrival_;
  /// How many more bursts without a counter are taken for pieces of a counted report.
  int fragments_expected_ = 0;
  std::string previous_last_key_;
};

}  // namespace wattbench
