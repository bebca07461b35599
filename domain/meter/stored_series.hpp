#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "base/text/time.hpp"

// Lets code that knows no SQL read the stored values of an imported file, and derive further values.
namespace wattbench {

/// A value of one channel of an imported file, with the frame that it is stored in.
struct StoredValue {
  std::int64_t frame_id = 0;
  Instant time;
  double value = 0;
};

/// Visits the sound values of one stored channel in order of time, up to `most` of them.
using StoredSeries =
    std::function<void(std::int64_t most, const std::function<void(const StoredValue&)>& visit)>;
constexpr std::int64_t all_values = INT64_MAX;

/// Takes a value that has been derived for a stored frame. `left_out` is as in Sample.
using DerivedValueSink =
    std::function<void(std::int64_t frame_id, double value, const std::string& left_out)>;

}  // namespace wattbench
