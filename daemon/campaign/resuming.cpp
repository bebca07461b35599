#include "daemon/campaign/resuming.hpp"

#include <algorithm>

#include "core/enum_names.hpp"
#include "core/identity.hpp"
#include "store/campaigns.hpp"

namespace wattbench {
namespace {

bool can_resume(const Campaign& campaign) {
  return campaign.kind == CampaignKind::run && campaign.status != CampaignStatus::done &&
         campaign.status != CampaignStatus::running && campaign.status != CampaignStatus::queued;
}

}  // namespace

Plan stored_plan(const Campaign& campaign) {
  Plan plan;
  apply_plan_settings(parse_json_settings(campaign.plan, "the stored plan"), plan, "/");
  return plan;
}

Campaign campaign_to_resume(Database& database, std::optional<std::int64_t> id) {
  std::vector<Campaign> candidates = id ? std::vector{load_campaign(database, id)} : load_campaigns(database);
  std::ranges::reverse(candidates);
  const auto found = std::ranges::find_if(candidates, can_resume);
  if (found == candidates.end() && id) {
    throw InputError("campaign {} is a {} that is {}; only a run that was cut short can be resumed", *id,
                     name_of(candidates.front().kind), name_of(candidates.front().status));
  }
  if (found == candidates.end()) {
    throw InputError("no campaign in {} was cut short, so there is none to resume", database.file().string());
  }
  if (found->host != this_clock().host) {
    throw InputError("campaign {} ran on {}, and can be resumed only there", found->id, found->host);
  }
  return *found;
}

}  // namespace wattbench
