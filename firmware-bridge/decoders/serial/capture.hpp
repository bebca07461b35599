#pragma once

#include <istream>
#include <optional>
#include <string>
#include <string_view>

#include "base/text/dates.hpp"
#include "domain/meter/reading.hpp"

// A serial port's output, saved to a file, with or without a time at the start of each line.
namespace wattbench {

struct CaptureOptions {
  /// The decoding options, written as they follow the ? of a serial source.
  std::string decoding;
  /// The time between reports. By default it is the period that the banner states.
  std::optional<Nanoseconds> period;
  /// The time zone of the dates that name none.
  std::optional<TimeZone> zone;
  /// Phases depend on the times, so those may not be guessed.
  bool needs_true_times = false;
};

/// Whether the start of a file holds a board's reports or its banner.
bool looks_like_capture(std::string_view start);

/// Lines without a time are placed by the board's count and period, with the first report at 0. Throws
/// InputError.
ReadingsSummary read_capture(std::istream& file, const CaptureOptions& options,
                             const ReadingsVisitor& visitor);

}  // namespace wattbench
