#include "engine/session/resuming.hpp"

#include <algorithm>

#include "base/os/identity.hpp"
#include "domain/campaign/enum_names.hpp"
#include "engine/design/stopping.hpp"
#include "engine/evaluation/evaluation.hpp"
#include "store/campaigns/campaigns.hpp"

namespace wattbench {
namespace {

constexpr int most_added_by_default = 30;

bool was_cut_short(const Campaign& campaign) {
  return campaign.status != CampaignStatus::done && has_ended(campaign.status);
}

}  // namespace

void extend_campaign(Campaign& campaign, const Results& results, std::optional<int> more_blocks) {
  const int more = more_blocks.value_or(blocks_to_add(results, most_added_by_default));
  if (more == 0) {
    throw InputError(
        "campaign {} is done, and {}; to add blocks all the same, give --blocks N", campaign.id,
        std::ranges::count(results.superposition, Verdict::inconclusive, &SuperpositionRow::verdict) == 0
            ? "has no inconclusive verdict"
            : "no likely number of blocks would settle it");
  }
  Plan plan = stored_plan(campaign);
  plan.blocks = campaign.finished_blocks.value_or(0) + more;
  campaign.is_extended = true;
  plan.budget.reset();
  describe_campaign(plan, campaign);
}

Campaign campaign_to_resume(Database& database, std::optional<std::int64_t> id,
                            std::optional<int> more_blocks) {
  std::vector<Campaign> runs = id ? std::vector{load_campaign(database, id)} : load_campaigns(database);
  std::erase_if(runs, [](const Campaign& campaign) { return campaign.kind != CampaignKind::run; });
  if (runs.empty()) {
    throw InputError("only a run can be resumed, and {}",
                     id ? fmt::format("campaign {} is none", *id) : database.file().string() + " has none");
  }
  const auto cut_short =
      more_blocks ? runs.rend() : std::ranges::find_if(runs.rbegin(), runs.rend(), was_cut_short);
  Campaign campaign = cut_short == runs.rend() ? runs.back() : *cut_short;
  if (campaign.host != this_clock().host) {
    throw InputError(
        "campaign {} ran on {}, and can be resumed only there{}", campaign.id, campaign.host,
        stored_plan(campaign).study.empty() ? "" : "; from here, use `wattbench resume --hosts`");
  }
  if (campaign.status == CampaignStatus::done) {
    extend_campaign(campaign, evaluate_verdicts(database, campaign), more_blocks);
  } else if (!was_cut_short(campaign) || more_blocks) {
    throw InputError(
        "campaign {} is {}; {}", campaign.id, name_of(campaign.status),
        more_blocks ? "blocks can be added once it is done" : "only one that has ended can be resumed");
  }
  return campaign;
}

}  // namespace wattbench
