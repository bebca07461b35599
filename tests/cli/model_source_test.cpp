#include "base/text/text.hpp"
#include "store/transfer/views.hpp"
#include "tests/support/meters/mosquitto.hpp"
#include "tests/support/simple_model.hpp"
#include "tests/support/warnings.hpp"

namespace wattbench::test {
namespace {

using testing::AllOf;
using testing::Contains;

/// The source applies a model that gives 40 W whatever the machine does, with a stated error of 8 %.
class ModelAsSource : public Sandbox {
 protected:
  ModelAsSource() { write_model(*this, model); }

  /// Rewrites the model so that any real activity lies outside what it has seen.
  void make_activity_unseen() {
    model.seen["cpu.busy_threads"] = {10'000, 20'000};
    write_model(*this, model);
  }

  /// Records the sources into the database, and labels a stretch of it.
  void record_marked(Words sources) {
    sources.insert(sources.begin(), "record");
    const auto recorder = start(sources);
    ASSERT_TRUE(await_rows("readings WHERE estimated AND unit = 'W'", 4));
    ASSERT_EQ(run({"mark", "stretch"}).status, 0);
    ASSERT_TRUE(await_readings_after_mark("estimated_w", 4));
    ASSERT_EQ(run({"mark", "--end"}).status, 0);
    ASSERT_EQ(recorder->interrupt().status, 0);
  }

  PowerModel model = simple_model(40, 0);
  const std::string url = "model:model.json";
};

TEST_F(ModelAsSource, FollowsTheCpuAndIsMarkedLive) {
  write_model(*this, simple_model(40, 10));
  const auto busy = launch("sh", {"-c", "while :; do :; done"});
  const auto watch = start({"watch", "--source", url, "--json"});
  ASSERT_TRUE(watch->await_output("\n", test_timeout));
  const Json frame = Json::parse(split(watch->interrupt().out, '\n').front());
  EXPECT_GT(frame["values"]["estimated_w"], 40);
  EXPECT_EQ(frame["estimated"], true);
  EXPECT_EQ(frame["simulated"], false);
  EXPECT_EQ(frame["model_error"], 0.08);
  EXPECT_EQ(frame["beyond_seen"], Json::array());
}

TEST_F(ModelAsSource, ShowsItsErrorAndUnseenActivityInWatchAndDoctor) {
  model.simulated = true;
  make_activity_unseen();
  const std::string remarks = " +-8 %, beyond what the model has seen of cpu.busy_threads";
  const auto watch = start({"watch", "--source", url});
  ASSERT_TRUE(watch->await_output("\n", test_timeout));
  EXPECT_THAT(watch->interrupt().out, HasSubstr("estimated_w 40 W  SIMULATED, ESTIMATED" + remarks));
  EXPECT_THAT(json_of({"doctor", "--source", url})["findings"].dump(),
              HasSubstr("estimated_w 40 W (SIMULATED, ESTIMATED)" + remarks));
}

TEST_F(ModelAsSource, IsRefusedIfItDoesNotSuitThisMachine) {
  expect_refusal({"calibrate", "--source", url}, {"no window, lag or scale to calibrate"});
  expect_refusal({"watch", "--source", "model:"}, {"names the model's file"});
  expect_refusal({"watch", "--source", "model:absent.json"}, {"absent.json"});
  write("damaged.json", "{\"format\":");
  expect_refusal({"record", "--source", "model:damaged.json"}, {"damaged.json"});

  const Hardware own = model.hardware;
  model.hardware["cpu"] = "Z80, 1 thread";
  write_model(*this, model);
  for (const Words& command : {Words{"watch", "--source", url},
                               {"measure", "--source", url, "true"},
                               {"bridge", "--source", url, "--to", Mosquitto(*this).url()}}) {
    expect_refusal(command, {"different hardware", "Z80", own.at("cpu")});
  }

  model.hardware.clear();
  write_model(*this, model);
  EXPECT_EQ(run({"watch", "--source", url, "--for", "100ms"}).status, 0);
  model.terms.front().inputs = {"cpu_pct"};
  model.seen = {{"cpu_pct", {0, 100}}};
  write_model(*this, model);
  expect_refusal({"watch", "--source", url}, {"lack", "cpu_pct"});
}

TEST_F(ModelAsSource, StaysMarkedThroughReportsExportsMergesAndImports) {
  make_activity_unseen();
  record_marked({"--source", url});
  const Json results = json_of({"results"});
  EXPECT_EQ(results["estimated"], true);
  EXPECT_EQ(results["model_error"], 0.08);
  EXPECT_EQ(results["meter"]["lag_s"], 0);
  EXPECT_NEAR(results["profile"][0]["watts"], 40, 1e-9);
  EXPECT_NEAR(results["profile"][0]["meter_uncertainty_w"], 3.2, 1e-9);
  EXPECT_EQ(warning_codes(results), (Words{"watts_estimated", "beyond_model"}));
  EXPECT_EQ(warning_of(results, "beyond_model")["subjects"], Json::array({"cpu.busy_threads"}));
  EXPECT_THAT(run({"results"}).out, AllOf(HasSubstr("Power in watts (ESTIMATED)"), HasSubstr("error of 8 %"),
                                          Not(HasSubstr("verified"))));
  EXPECT_THAT(run({"list"}).out, HasSubstr("ESTIMATED"));
  EXPECT_THAT(run({"report", "-o", "page.html"}).err, HasSubstr("It holds ESTIMATED data."));
  EXPECT_THAT(read_text(path("page.html")).value(), HasSubstr("<strong>ESTIMATED.</strong>"));

  const Json exported = run({"export", "-o", "-", "--format", "json"}).json();
  EXPECT_EQ(exported["estimated"], true);
  ASSERT_FALSE(exported["readings"].empty() || exported["profile"].empty());
  for (const std::string& view : public_views()) {
    for (const Json& row : exported.value(view, Json::array())) {
      EXPECT_TRUE(view == "activity" || row.at("estimated") == true) << view << ": " << row;
    }
  }

  ASSERT_EQ(run({"export", "-o", "copy.db"}).status, 0);
  database = "merged.db";
  EXPECT_THAT(run({"merge", "copy.db", "--db", database}).out, HasSubstr("ESTIMATED"));
  EXPECT_EQ(rows("SELECT DISTINCT estimated FROM campaigns UNION SELECT estimated FROM profile"),
            Json::parse("[[1]]"));
}

TEST_F(ModelAsSource, AnExportedTableIsStillEstimatedOnceImported) {
  record_marked({"--source", url});
  ASSERT_EQ(run({"export", "-o", "readings.csv"}).status, 0);
  const Json imported = json_of({"import", "readings.csv", "--channel", "value", "--db", "imported.db"});
  EXPECT_EQ(imported["estimated"], true);
  EXPECT_EQ(imported["model_error"], 0.08);
  EXPECT_NEAR(imported["profile"][0]["watts"], 40, 1e-9);

  write("own.csv", "time,watts,estimated\n0,50,48.5\n1,51,49\n2,50,52\n");
  EXPECT_EQ(json_of({"import", "own.csv", "--channel", "watts"})["estimated"], false);
}

TEST_F(ModelAsSource, GivesWayToARealMeter) {
  const auto meter = start_meter("period = '100ms'\nidle_w = 100\ncpu_w = 0\n");
  const auto recorder = start({"record", "--source", url, "--source", source(), "--lag", "100ms"});
  ASSERT_TRUE(await_rows("readings WHERE estimated", 4));
  ASSERT_TRUE(await_rows("readings WHERE channel = 'P1'", 4));
  EXPECT_EQ(json_of({"mark", "stretch"})["estimated"], false);
  ASSERT_EQ(run({"mark", "stretch", "--channel", "P1"}).status, 0);
  ASSERT_TRUE(await_readings_after_mark("estimated_w", 4));
  ASSERT_EQ(run({"mark", "--end"}).status, 0);
  ASSERT_EQ(recorder->interrupt().status, 0);

  const Json results = json_of({"results"});
  EXPECT_EQ(results["estimated"], false);
  EXPECT_EQ(results["beside"][0]["estimated"], true);
  EXPECT_EQ(rows("SELECT channel, estimated FROM profile ORDER BY 2"),
            Json::parse(R"([["P1", 0], ["estimated_w", 1]])"));
  EXPECT_THAT(run({"results"}).out, HasSubstr("estimated_w (ESTIMATED)"));
  const Json of_model = json_of({"results", "--channel", "estimated_w"});
  EXPECT_EQ(of_model["estimated"], true);
  EXPECT_EQ(of_model["meter"]["lag_s"], 0);
  expect_refusal({"results", "--channel", "estimated_w", "--gain", "2"}, {"no window, lag or gain"});
  expect_refusal({"results", "--channel", "P1+estimated_w"}, {"there is no channel"});
}

TEST_F(ModelAsSource, StaysMarkedAcrossABridge) {
  Mosquitto broker(*this);
  broker.start();
  const auto bridge = start({"bridge", "--source", url, "--to", broker.url()});
  record_marked({"--source", broker.url()});
  const Json results = json_of({"results"});
  EXPECT_EQ(results["estimated"], true);
  EXPECT_EQ(results["model_error"], 0.08);
  EXPECT_NEAR(results["profile"][0]["watts"], 40, 1e-9);
  EXPECT_EQ(rows("SELECT DISTINCT scope FROM channels WHERE key = 'estimated_w'"),
            Json::parse(R"([["wall"]])"));
}

using ModelAsSourcePaced = ModelAsSource;

TEST_F(ModelAsSourcePaced, RunsAFewBlocksAndGivesNoVerdicts) {
  write("plan.toml",
        "loads = ['cpu@2%', 'memory@2%']\nawake = false\nrepeat_disturbed = false\nphase = '1500ms'");
  const Json results = json_of({"run", "plan.toml", "--source", url});
  EXPECT_EQ(results["estimated"], true);
  EXPECT_EQ(results["blocks"], 3);
  EXPECT_EQ(results["superposition"], Json::array());
  EXPECT_THAT(warning_of(results, "plan_adjusted")["text"].get<std::string>(), HasSubstr("no verdicts"));
  EXPECT_THAT(warning_codes(results),
              AllOf(Contains("watts_estimated"), Not(Contains("no_verdict")), Not(Contains("readings_stuck")),
                    Not(Contains("timing_assumed"))));
  const Json both = row_of(results["profile"], "cpu@2%+memory@2%");
  EXPECT_EQ(both["runs"], 3);
  EXPECT_NEAR(both["interval_w"][0], 40 / 1.08, 0.6);
  EXPECT_NEAR(both["interval_w"][1], 40 / 0.92, 0.6);
  EXPECT_EQ(results["components"][0]["component"], "idle");
  EXPECT_NEAR(results["components"][0]["interval_w"][0], 40 / 1.08, 0.6);
  // The estimates are whole watts, so each of the prediction's three terms may be rounded by half a watt.
  EXPECT_NEAR(json_of({"predict", "cpu@2%+memory@2%"})["predictions"][0]["interval_w"][0], 40 / 1.08 - 1.5,
              0.1);

  model.idle_w = 41;
  write_model(*this, model);
  expect_refusal({"resume", "--blocks", "1"}, {"now leads to another meter"});
}

TEST_F(ModelAsSourcePaced, MeasuresCommandsWithItsErrorInTheirIntervals) {
  const Json results = json_of({"measure", "--source", url, "--runs", "2", "sleep 0.5"});
  EXPECT_EQ(results["estimated"], true);
  const Json watts = results["tasks"][0]["figures"]["watts"];
  EXPECT_NEAR(watts["value"], 40, 0.5);
  EXPECT_LE(watts["interval"][0], watts["value"].get<double>() / 1.0799);
  EXPECT_GE(watts["interval"][1], watts["value"].get<double>() / 0.9201);
  EXPECT_EQ(results["tasks"][0]["components"][0]["component"], "idle");
  EXPECT_EQ(rows("SELECT DISTINCT estimated FROM task_figures"), Json::parse("[[1]]"));
}

}  // namespace
}  // namespace wattbench::test
