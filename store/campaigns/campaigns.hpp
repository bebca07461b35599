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

/// Makes a campaign of this host that starts now. It is not stored yet.
Campaign new_campaign(CampaignKind kind);

/// Updates the campaign or, if it has no id, adds it and sets its id.
void save_campaign(Database& database, Campaign& campaign);

/// With no id, this gives the latest campaign that is not queued, and a calibration only if there is no other
/// kind. Throws NotFound if there is none.
Campaign load_campaign(Database& database, std::optional<std::int64_t> id);

/// Whether the campaign came from another database.
bool is_merged_copy(Database& database, std::int64_t campaign);

std::optional<Campaign> last_ended_campaign(Database& database);

/// Lists campaigns, oldest first. With a status, copies are left out, since a running one runs elsewhere.
std::vector<Campaign> load_campaigns(Database& database, std::optional<CampaignStatus> status = std::nullopt);

/// Every campaign, as `list --json` prints them. Unlike the functions above, it includes campaigns of kinds
/// that this program does not know.
Json campaign_listing(Database& database);

/// A study is the runs that were started together on several machines. This lists the runs of a campaign's
/// study, by host and then oldest first, or just the campaign if it belongs to none.
std::vector<std::int64_t> campaigns_of_study(Database& database, std::int64_t campaign_id);

/// From `from` until `detach_recordings`, the recording's frames belong to the campaign. If an earlier part
/// of the campaign has some of them already, this part begins where that one ended. The campaign's first
/// part also fixes the numbers of its sources.
void attach_recording(Database& database, std::int64_t campaign, const std::string& recording_uuid,
                      Instant from);
void detach_recordings(Database& database, std::int64_t campaign, Instant until);

void save_load_sizes(Database& database, std::int64_t campaign, const std::map<std::string, LoadSize>& sizes);
std::map<std::string, LoadSize> stored_load_sizes(Database& database, std::int64_t campaign);

/// The text of the model file that splits the joules of the campaign's tasks.
void save_model_text(Database& database, std::int64_t campaign, const std::string& text);
std::optional<std::string> stored_model_text(Database& database, std::int64_t campaign);

/// Something that readers of the results must know, and that the readings do not show.
void add_warning(Database& database, std::int64_t campaign, const Warning& warning);
Warnings load_warnings(Database& database, std::int64_t campaign);

}  // namespace wattbench
