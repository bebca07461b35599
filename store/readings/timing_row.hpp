#pragma once

#include "domain/meter/reading.hpp"
#include "store/connection/query.hpp"

// Private to this folder.
namespace wattbench {

constexpr const char* timing_columns =
    "period_ns, window_ns, lag_ns, slack_ns, origin, on_change, accuracy, scale_verified, gain, zero_offset, "
    "curvature, curved_until";

inline MeterTiming take_timing(Query& row) {
  MeterTiming t;
  row.into(t.period, t.window, t.lag, t.slack, t.origin, t.on_change, t.accuracy, t.scale_verified,
           t.scale.gain, t.scale.zero_offset, t.scale.curvature, t.scale.curved_until);
  return t;
}

}  // namespace wattbench
