#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/results.hpp"
#include "core/setting.hpp"
#include "workloads/site.hpp"

namespace wattbench {

/// What the user asked for. The fields left empty are filled in when the campaign starts, and stored filled.
struct Plan {
  std::string label;
  std::string notes;
  std::vector<std::string> sources;
  std::string channel;
  GivenTiming timing;
  std::vector<std::string> loads;
  /// Where each load was written, for errors.
  std::map<std::string, std::string> load_origins;
  /// Otherwise every pair, and all together where that fits.
  std::optional<std::vector<std::string>> combinations;
  bool awake = true;
  int blocks = 6;
  std::optional<Nanoseconds> phase;
  std::optional<std::uint32_t> seed;
  Margin margin;
  double max_write_bytes = 50e9;
  Site site;
};

/// The readers of the keys that name nothing outside wattbench, and so may come in a request to the service.
SettingReaders plan_readers(Plan& plan);
/// `sources`, `disks` and `peers`. A relative folder starts from `base`.
SettingReaders site_readers(std::vector<std::string>& sources, Site& site, const std::filesystem::path& base);
/// `window`, `lag` and `accuracy`
SettingReaders timing_readers(GivenTiming& timing);

Margin read_margin(const Setting& setting);

/// Applies a plan file, options or a stored plan, over what the plan already has.
void apply_plan_settings(const Setting& settings, Plan& plan, const std::filesystem::path& base);

/// JSON that `apply_plan_settings` reads back.
std::string plan_to_json(const Plan& plan);

/// Copies the plan, with its label, notes and margin, into a campaign.
void describe_campaign(const Plan& plan, Campaign& campaign);

}  // namespace wattbench
