#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "domain/meter/reading.hpp"

namespace wattbench {

/// Holds the frames that follow a silence until it is clear whether they piled up during it, as they do while
/// the recorder is stopped, and then finds when they were made.
class Backlog {
 public:
  struct Outcome {
    /// The frames, in order. Those that piled up have their true times, or else their values are left out.
    std::vector<Frame> frames;
    bool has_undated_frames = false;
  };

  static constexpr const char* undated_reason = "reports piled up on their way, and cannot be dated";

  /// The shortest silence in which two reports can pile up. A busy machine often causes one of under a
  /// second.
  static Nanoseconds least_silence(Nanoseconds period);

  /// `before` is the last frame before the silence.
  Backlog(const Frame& before, Nanoseconds period)
      : before_(before.arrived), counter_before_(before.counter), period_(period) {}

  /// Returns true once no more frames are needed.
  bool add(Frame frame);
  /// The time after which no more frames are waited for.
  [[nodiscard]] Instant deadline() const;
  [[nodiscard]] Outcome settle();

 private:
  [[nodiscard]] bool date_by_count();

  Instant before_;
  std::optional<std::int64_t> counter_before_;
  Nanoseconds period_;
  std::vector<Frame> frames_;
  /// How many frames came in the burst. The rest came at the meter's own pace.
  std::size_t piled_ = 1;
};

}  // namespace wattbench
