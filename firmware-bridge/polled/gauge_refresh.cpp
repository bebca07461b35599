#include "firmware-bridge/polled/gauge_refresh.hpp"

#include <algorithm>
#include <utility>

namespace wattbench {
namespace {

/// No gauge is much slower, so a value that stands for longer was measured again.
constexpr Nanoseconds slowest_gauge_refresh = 60s;
/// The gauge is read every second, so both ends of an interval can be a second off.
constexpr Nanoseconds gauge_tolerance = 2500ms;

}  // namespace

bool GaugeRefresh::add(Instant now, double watts) {
  if (!last_w_) {
    first_read_ = now;
  }
  if (const std::optional<double> before_w = std::exchange(last_w_, watts); before_w != watts) {
    if (changed_) {
      refresh_ = std::min(refresh_.value_or(slowest_gauge_refresh), now - *changed_);
    }
    changed_ = before_w ? std::optional(now) : std::nullopt;
    measured_ = now;
    return true;
  }
  const Nanoseconds interval = refresh_ > gauge_window ? *refresh_ : slowest_gauge_refresh;
  if (now - measured_ < interval + gauge_tolerance) {
    return false;
  }
  refresh_ = refresh_.value_or(slowest_gauge_refresh);
  measured_ = std::max(measured_ + interval, now - gauge_tolerance);
  return true;
}

Cadence GaugeRefresh::cadence() const {
  if (!refresh_) {
    return {};
  }
  if (*refresh_ <= gauge_window) {
    return {.kind = Cadence::Kind::on_change, .since = first_read_};
  }
  return {.kind = Cadence::Kind::periodic, .period = *refresh_, .since = first_read_};
}

}  // namespace wattbench
