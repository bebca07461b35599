// A campaign's results must not change when its readings are copied, pruned around, or imported again.
#include <random>

#include "store/campaigns/campaigns.hpp"
#include "store/campaigns/phases.hpp"
#include "store/readings/retention.hpp"
#include "store/readings/timeline.hpp"
#include "tests/support/import_rig.hpp"
#include "tests/support/stored_rig.hpp"

namespace wattbench::test {
namespace {

/// The meter freezes just as the campaign begins, which only the readings before the campaign show.
class FrozenAtTheStart : public Sandbox {
 protected:
  FrozenAtTheStart() {
    std::seed_seq seed{19};
    std::mt19937 random(seed);
    const auto noisy = [&] { return std::normal_distribution<double>(50, 1)(random); };
    record(100, noisy);
    Campaign campaign{.uuid = new_uuid(), .host = "rig", .channel = {rig.source, {"P1"}}};
    save_campaign(rig.database, campaign);
    attach_recording(rig.database, campaign.id, rows("SELECT uuid FROM recordings")[0][0], rig.now + 1ns);
    for (const std::string condition : {"idle", "cpu"}) {
      Phase phase{.condition = {condition}, .span = {rig.now, rig.now + 5s}, .status = PhaseStatus::done};
      record(50, [&] { return condition == "idle" ? 50.125 : noisy() + 40; });
      save_phase(rig.database, campaign.id, {"rig", "boot"}, phase);
    }
    rig.end(campaign);
    results = json_of({"results"});
  }

  void record(int count, const std::function<double()>& watts) {
    for (int index = 0; index < count; ++index) {
      rig.log({0, Frame{rig.now += 100ms, {{"P1", watts()}}}});
    }
  }

  void expect_same_results(const std::string& file) const {
    ASSERT_THAT(results["warnings"].dump(), HasSubstr("frozen"));
    const Json found = json_of({"results", "--db", file});
    EXPECT_EQ(found["profile"], results["profile"]);
    EXPECT_EQ(found["warnings"], results["warnings"]);
  }

  StoredRig rig{path(database), {"rig", "boot"}, 0s};
  Json results;
};

TEST_F(FrozenAtTheStart, AnExportGivesTheSameResults) {
  ASSERT_EQ(run({"export", "-o", "copy.db"}).status, 0);
  expect_same_results("copy.db");
}

TEST_F(FrozenAtTheStart, PruningLeavesTheResultsAsTheyWere) {
  EXPECT_EQ(prune_some(rig.database, 1ms).frames, 100 - 64);
  expect_same_results(database);
}

class ImportedTwice : public ImportRig {
 protected:
  /// The starts of the gaps that a campaign's timeline shows.
  [[nodiscard]] std::vector<double> gaps_s(std::int64_t campaign) const {
    Database reader(path(database), Database::Access::read_only);
    const std::vector<Stretch> stretches = stretches_of_campaign(reader, campaign);
    std::vector<double> starts_s;
    for (const Gap& gap : stretches.at(0).gaps) {
      starts_s.push_back(to_seconds(gap.start.time_since_epoch()));
    }
    return starts_s;
  }

  /// The log is silent at 80 W from 200 s to 220 s, and has no value from 221.5 s to 222 s.
  [[nodiscard]] Json import_as(const std::string& reports) const {
    std::string log = each_second(400, [](int second) -> std::optional<double> {
      return second > 200 && second < 220 ? std::nullopt : std::optional(second == 200 ? 80 : 50);
    });
    return import(log.insert(log.find("222,"), "221.5,unavailable\n"), {"--reports", reports});
  }
};

TEST_F(ImportedTwice, EachCampaignKeepsItsOwnGapsInEitherOrder) {
  for (const Words& order : {Words{"periodic", "on-change"}, Words{"on-change", "periodic"}}) {
    std::filesystem::remove(path(database));
    const std::map<std::string, Json> results{{order[0], import_as(order[0])},
                                              {order[1], import_as(order[1])}};
    EXPECT_EQ(gaps_s(results.at("periodic")["campaign"]), std::vector{200.0});
    EXPECT_EQ(gaps_s(results.at("on-change")["campaign"]), std::vector{221.5});
    EXPECT_EQ(rows("SELECT start_s, end_s FROM gaps ORDER BY 1"), Json::parse("[[200, 220], [221.5, 222]]"));
    EXPECT_NEAR(results.at("on-change")["profile"][0]["watts"], 50 + 30.0 * 20 / 400, 0.02);
    EXPECT_EQ(json_of({"results", "1"}), results.at(order[0]));
  }
}

}  // namespace
}  // namespace wattbench::test
