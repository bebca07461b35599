#include "engine/model/training.hpp"

#include <thread>

#include "analysis/power-model/estimate.hpp"
#include "formats/models/model_file.hpp"
#include "store/campaigns/campaigns.hpp"
#include "store/campaigns/phases.hpp"
#include "store/readings/activity.hpp"
#include "tests/support/service_rig.hpp"
#include "tests/support/stored_rig.hpp"

namespace wattbench::test {
namespace {

/// Stores simulated campaigns whose conditions `a` and `b` keep one and one and a half threads busy.
class Training : public ServiceTest {
 protected:
  Campaign store_campaign(const std::string& plan = R"({"plan": "model-1"})") {
    Campaign campaign = rig.begin();
    campaign.plan = plan;
    rig.run_block(campaign);
    rig.run_block(campaign);
    rig.end(campaign);
    return campaign;
  }

  void store_activity_of(const Campaign& campaign) {
    const std::map<std::string, double> busy_threads{{"idle", 0}, {"a", 1}, {"b", 1.5}, {"a+b", 2.5}};
    std::vector<ActivitySample> samples;
    for (const Phase& phase : load_phases(rig.database, campaign.id)) {
      // The first sample straddles the phase's start, and has a value that must not count.
      samples.push_back({{phase.span.start - 100ms, phase.span.start + 100ms}, {{"cpu.busy_threads", 50}}});
      samples.push_back({{phase.span.start + 100ms, phase.span.end - 100ms},
                         {{"cpu.busy_threads", busy_threads.at(phase.condition.name)}}});
    }
    save_activity(rig.database, clock, samples);
  }

  PowerModel fit(const std::set<std::int64_t>& ids, const Words& inputs = {}) {
    return fit_to_campaigns(rig.database, ids, inputs,
                            [this](const std::string& notice) { notices += notice; });
  }

  static auto is_refused_with(const std::string& text) {
    return testing::ThrowsMessage<InputError>(HasSubstr(text));
  }

  std::string notices;
  ClockName clock{"elsewhere", "boot"};
  StoredRig rig{path("wattbench.db"), clock};
};

TEST_F(Training, TakesTheLatestModelCampaignAndReproducesItsWatts) {
  const Campaign campaign = store_campaign();
  store_activity_of(campaign);
  store_campaign("{}");
  const PowerModel model = fit({});
  EXPECT_TRUE(model.simulated);
  EXPECT_EQ(model.host, "elsewhere");
  EXPECT_THAT(model.groups, testing::UnorderedElementsAre("idle", "a", "b", "a+b"));
  EXPECT_DOUBLE_EQ(model.seen.at("cpu.busy_threads").high, 2.5);
  const auto measured_w = [&](const std::string& condition) {
    return number("SELECT watts FROM profile WHERE campaign = 1 AND condition = '" + condition + "'");
  };
  EXPECT_NEAR(model.idle_w, measured_w("idle"), 1);
  EXPECT_NEAR(estimate_power(model, {{"cpu.busy_threads", 1.5}}).watts, measured_w("b"), 1.5);
}

TEST_F(Training, PassesOverALaterMeasureWithoutCounters) {
  store_activity_of(store_campaign());
  Campaign measured = store_campaign("{}");
  measured.kind = CampaignKind::measure;
  save_campaign(rig.database, measured);
  EXPECT_EQ(fit({}).groups.size(), 4);
  EXPECT_THAT(notices, HasSubstr("Campaign 2 is left out"));
}

TEST_F(Training, SaysThatItsCampaignRanOnABusyMachine) {
  const Campaign campaign = store_campaign();
  store_activity_of(campaign);
  add_warning(rig.database, campaign.id, {WarningCode::busy_machine, {}, {{"core_share", 2}}});
  fit({});
  EXPECT_THAT(notices, HasSubstr("idle watts may include theirs"));
}

TEST_F(Training, GivesTheSameModelThroughTheService) {
  store_campaign("{}");
  store_activity_of(store_campaign());
  store_activity_of(store_campaign());
  const std::string latest = model_to_text(fit({}));
  const std::string of_both = model_to_text(fit({2, 3}));
  start_service();
  EXPECT_EQ(run({"model", "fit", "-o", "-"}).out, latest);
  EXPECT_EQ(run({"model", "fit", "2", "3", "-o", "-"}).out, of_both);
}

TEST_F(Training, RefusesCampaignsThatCannotGiveAModel) {
  const Campaign without_counters = store_campaign("{}");
  EXPECT_THAT([&] { fit({}); }, is_refused_with("wattbench run model"));
  EXPECT_THAT([&] { fit({without_counters.id}); }, is_refused_with("no phase with both watts and activity"));

  const Campaign campaign = store_campaign();
  store_activity_of(campaign);
  EXPECT_THAT([&] { fit({campaign.id}, {"cpu.clock_hz"}); }, is_refused_with("they have cpu.busy_threads"));

  Campaign moved = store_campaign();
  moved.machine = R"({"cpu": "another processor", "threads": 4})";
  save_campaign(rig.database, moved);
  EXPECT_THAT([&] { fit({campaign.id, moved.id}); }, is_refused_with("different machines"));
}

class TrainingAlone : public Sandbox {};

TEST_F(TrainingAlone, GoesFromAMeterToAProgramsBreakdown) {
  const auto meter = start_meter("period = \"100ms\"\nnoise_w = 0.3\nidle_w = 45\ncpu_w = 64");
  const Words on_meter{"--source", source(), "--channel", "P1", "--window", "100ms", "--lag", "30ms"};
  const auto with_meter = [&](Words line) {
    line.insert(line.begin() + 1, on_meter.begin(), on_meter.end());
    return line;
  };
  const Outcome trained =
      run(with_meter({"run", "model", "--loads", "cpu", "--phase", "1s", "--blocks", "1"}));
  ASSERT_EQ(trained.status, 0) << trained.err;
  EXPECT_THAT(trained.err, HasSubstr("wattbench model fit 1"));

  const Outcome fitted = run({"model", "fit", "--db", database, "-o", "model.json"});
  ASSERT_EQ(fitted.status, 0) << fitted.err;
  EXPECT_NEAR(read_model_file(path("model.json")).idle_w, 45, 2);

  // `measure` takes the latest model by itself. The virtual meter charges a thread its share of `cpu_w`.
  const Json task =
      json_of(with_meter({"measure", "--runs", "2", "timeout 1.5 sha256sum /dev/zero || true"}))["tasks"][0];
  const double seconds = task["figures"]["seconds"]["value"];
  std::map<std::string, double> watts;
  for (const Json& row : task.at("components")) {
    watts[row.at("component")] = row.at("joules").get<double>() / seconds;
  }
  const double thread_w = 64.0 / std::thread::hardware_concurrency();
  EXPECT_NEAR(watts.at("idle"), 45, 2);
  EXPECT_NEAR(watts["cpu"] + watts["cpu+memory"] + watts["waking"], thread_w, 0.1 * thread_w + 2);
  EXPECT_NEAR(watts.at("unexplained"), 0, 0.1 * thread_w + 2);
}

}  // namespace
}  // namespace wattbench::test
