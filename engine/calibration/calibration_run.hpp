#pragma once

#include <optional>
#include <string>

#include "base/config/setting.hpp"
#include "engine/session/life_cycle.hpp"

namespace wattbench {

struct CalibrationRequest {
  std::string channel;
  /// The true power that the channel carries now. If it is not given, a load pattern is driven instead.
  std::optional<double> reference_w;
  /// Begins a new series of reference points.
  bool forgets = false;
  std::optional<std::string> load;
  std::optional<Nanoseconds> duration;
};

/// The readers of the settings `channel`, `reference`, `forget`, `load` and `for`.
SettingReaders calibration_readers(CalibrationRequest& request);

/// Calibrates the meter. The life cycle stores what was found as a campaign without phases, which later
/// campaigns use.
PreparedCampaign prepare_calibration(const CalibrationRequest& request, const CampaignHost& host,
                                     const Campaign& campaign);

}  // namespace wattbench
