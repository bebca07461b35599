#include "daemon/campaign/meter_choice.hpp"

#include "store/calibrations.hpp"
#include "store/campaigns.hpp"
#include "tests/support/sandbox.hpp"

namespace wattbench::test {
namespace {

using MeterChoice = Sandbox;

TEST_F(MeterChoice, ASecondSupplyIsSummedButANeighbourThatFollowsLateIsNot) {
  Database stored(path(database), Database::Access::durable);
  Campaign campaign = new_campaign(CampaignKind::calibration);
  save_campaign(stored, campaign);
  SourceStatus source{.url = "mqtt://pi/emon/lab"};
  source.period = 500ms;
  source.latest.emplace();
  std::vector<ChannelFit> fits;
  for (const auto& [key, lag] : {std::pair{"P1", 900ms}, {"P2", 30ms}, {"P3", 40ms}}) {
    source.channels.push_back({.key = key, .unit = "W"});
    TimingFit fit;
    fit.period = fit.window = 500ms;
    fit.lag = lag;
    fit.r_squared = lag > 100ms ? 0.8 : 0.95;
    fit.responds = fit.is_used = true;
    fits.push_back({source.url, key, fit});
  }
  save_fits(stored, campaign.id, fits, std::vector{Instant(1s), Instant(2s)});
  EXPECT_EQ(find_meter(stored, {source}, {})->channel.name(), "P2+P3");
  EXPECT_TRUE(find_meter(stored, {source}, {})->is_found_sum);
  Plan plan;
  plan.channel = "P2+P3";
  EXPECT_FALSE(find_meter(stored, {source}, plan)->is_found_sum);
}

}  // namespace
}  // namespace wattbench::test
