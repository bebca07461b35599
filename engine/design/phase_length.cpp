#include "engine/design/phase_length.hpp"

#include <algorithm>
#include <cmath>

namespace wattbench {
namespace {

std::int64_t least_phase_readings(const MeterTiming& timing) {
  const Nanoseconds after_first = std::max<Nanoseconds>(1s, 1500ms - timing.window);
  return 1 + std::llround(Seconds(after_first) / timing.period);
}

}  // namespace

bool suits_short_phases(const MeterTiming& timing) {
  return !timing.on_change && !timing.is_computed() && timing.origin != TimingOrigin::period;
}

Nanoseconds short_phase(const MeterTiming& timing, int stretch) {
  return timing.window + (stretch * least_phase_readings(timing) - 1) * timing.period;
}

int most_stretch(const MeterTiming& timing) {
  return static_cast<int>(std::max<std::int64_t>(3, 10s / (least_phase_readings(timing) * timing.period)));
}

}  // namespace wattbench
