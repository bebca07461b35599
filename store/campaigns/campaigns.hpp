#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/text/json.hpp"
#include "domain/campaign/phase.hpp"
#include "domain/results/results.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// A campaign of this host that starts now, not yet stored.
Campaign new_campaign(CampaignKind kind);

/// Adds it and sets its id if it has none; otherwise updates it.
void save_campaign(Database& database, Campaign& campaign);

/// With no id, the latest that is not queued, and if there is any other, no calibration. Throws NotFound if
/// there is none.
Campaign load_campaign(Database& database, std::optional<std::int64_t> id);

std::optional<Campaign> last_ended_campaign(Database& database);

/// Oldest first. With a status, only this database's own: a copy of a running campaign runs elsewhere.
std::vector<Campaign> load_campaigns(Database& database, std::optional<CampaignStatus> status = std::nullopt);

/// Every campaign, as `list --json` prints them. Unlike the functions above, it includes campaigns of kinds
/// that this program does not know.
Json campaign_listing(Database& database);

/// From `from` until `detach_recordings`, the recording's frames belong to the campaign. If an earlier part
/// of the campaign has some of them already, this part begins where that one ended. The campaign's first
/// part also fixes the numbers of its sources.
void attach_recording(Database& database, std::int64_t campaign, const std::string& recording_uuid,
                      Instant from);
void detach_recordings(Database& database, std::int64_t campaign, Instant until);

void save_load_sizes(Database& database, std::int64_t campaign, const std::map<std::string, LoadSize>& sizes);
std::map<std::string, LoadSize> load_load_sizes(Database& database, std::int64_t campaign);

/// Something that readers of the results must know, and that the readings do not show.
void add_warning(Database& database, std::int64_t campaign, const Warning& warning);
Warnings load_warnings(Database& database, std::int64_t campaign);

}  // namespace wattbench
