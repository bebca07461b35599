#include <fmt/core.h>

#include <array>
#include <atomic>
#include <cmath>
#include <filesystem>

#include "base/text/text.hpp"
#include "tests/support/import_rig.hpp"
#include "tests/support/ports.hpp"
#include "tests/support/report_rig.hpp"
#include "tests/support/service_rig.hpp"
#include "tests/support/simple_model.hpp"

namespace wattbench::test {
namespace {

Json audited_channel(const Json& audit, const std::string& name) {
  for (const Json& channel : audit.at("channels")) {
    if (channel.at("channel") == name) {
      return channel;
    }
  }
  throw std::runtime_error("the audit has no channel " + name);
}

class AuditOfImport : public ImportRig {
 protected:
  /// Imports twelve phases of 30 s. The PDU reads 5 % high and is 4 s late, and the fan ignores the load.
  void import_three_meters() const {
    const auto true_w = [](int second) { return (second - 1) / 30 % 2 == 0 ? 100.0 : 200.0; };
    std::string text = "time_s,wall_w,<pdu>_w,fan_w\n";
    for (int second = 1; second <= 360; ++second) {
      text += fmt::format("{},{:.2f},{:.2f},{:.2f}\n", second, true_w(second) + std::sin(second * 2.1) / 4,
                          1.05 * true_w(second - 4) + std::sin(second * 1.3) / 2, 8 + std::sin(second * 0.7));
    }
    static_cast<void>(
        import(text, {"--phases", alternating_phases(12, 30), "--channel", "wall_w", "--lag", "0s"}));
  }
};

TEST_F(AuditOfImport, GivesEachChannelsErrorsAndNoneThatTheDataCannotShow) {
  import_three_meters();
  const Json audit = json_of({"audit", "--reference", "wall_w"});
  EXPECT_EQ(audit["channels"].size(), 2);
  const Json pdu = audited_channel(audit, "<pdu>_w");
  EXPECT_NEAR(pdu["bias"], 0.05, 0.001);
  EXPECT_LT(pdu["bias_interval"][0], pdu["bias"]);
  EXPECT_NEAR(pdu["gain"], 1.05, 0.003);
  EXPECT_NEAR(pdu["offset_w"], 0, 0.4);
  EXPECT_NEAR(pdu["lag_s"], 4, 0.1);
  EXPECT_EQ(pdu["blocks"], 6);
  EXPECT_EQ(pdu["by_load"][1]["condition"], "cpu");
  EXPECT_NEAR(pdu["by_load"][1]["error_w"], 10, 0.1);
  const Json fan = audited_channel(audit, "fan_w");
  EXPECT_TRUE(fan["gain"].is_null() && fan["lag_s"].is_null()) << fan;

  const Outcome outcome = run({"audit", "1", "--reference", "wall_w"});
  EXPECT_THAT(outcome.out, HasSubstr("Channel <pdu>_w reads 5.0 % high."));
  EXPECT_THAT(outcome.out, HasSubstr("does not follow the reference"));
}

TEST_F(AuditOfImport, RefusesWhatItCannotDo) {
  import_three_meters();
  expect_refusal({"audit"}, {"--reference"});
  expect_refusal({"audit", "--reference", "wal"}, {"no channel", "give --reference", "wall_w"});
  expect_refusal({"audit", "--reference", "wall_w", "--channel", "wall_w"}, {"is the reference"});
  expect_refusal({"audit", "--reference", "wall_w", "--recording"}, {"no recording"});
  expect_refusal({"audit", "--reference", "wall_w", "--store", "--json"}, {"one channel at a time"});
  expect_refusal({"audit", "--reference", "wall_w", "--store", "--channel", "<pdu>_w", "--json"},
                 {"imported"});
  static_cast<void>(import(each_second(20, [](int /*second*/) { return 50.0; })));
  expect_refusal({"audit", "--reference", "power_w"}, {"no power channel but the reference"});
}

TEST_F(AuditOfImport, TheReportPlotsTheChannelsThatMeasureTheSameOrAllThatAreAskedFor) {
  import_three_meters();
  const std::string unasked = page_from(*this);
  EXPECT_THAT(unasked, HasSubstr("<title>&#60;pdu&#62;_w against wall_w</title>"));
  EXPECT_THAT(section_of(unasked, "audit"), Not(HasSubstr("fan_w")));
  EXPECT_THAT(section_of(page_from(*this, {"--reference", "wall_w"}), "audit"),
              HasSubstr("<title>fan_w against wall_w</title>"));
}

TEST_F(AuditOfImport, ARealBmcReadsATenthLowInStepsOf36Watts) {
  const std::string file = SHARED_DATA "/power-traces/gemini.csv";
  if (!std::filesystem::exists(file)) {
    GTEST_SKIP() << file << " is missing";
  }
  json_of({"import", file, "--channel", "watts"});
  const Json bmc = audited_channel(json_of({"audit", "--reference", "watts", "--channel", "bmc_w"}), "bmc_w");
  EXPECT_NEAR(bmc["bias"], -0.10, 0.025);
  EXPECT_EQ(bmc["step_w"], 36);
  EXPECT_TRUE(bmc["bias_interval"].is_null());
  EXPECT_GT(bmc["by_load"].back()["reference_w"], 2000);
}

/// P1 is true. P2 prints 0.8 times the true power plus 5 W, four reports late.
class StoredAudit : public ServiceTest {
 protected:
  StoredAudit() {
    meter = send_every(port, 50ms, [this](int number) {
      const auto true_w = [this](int report) {
        constexpr std::array levels_w{100, 200, 150, 250, 120, 220, 180};
        return is_steady ? 150 : levels_w.at(static_cast<std::size_t>(report / 11) % levels_w.size());
      };
      return fmt::format("MSG:{},P1:{},P2:{}", number, true_w(number + 4), 0.8 * true_w(number) + 5);
    });
  }

  [[nodiscard]] double idle_w(Words options) const {
    options.insert(options.begin(), {"measure", "--channel", "P2", "--runs", "1", "--at-least", "200ms"});
    options.insert(options.end(), {"--json", "true"});
    const Outcome outcome = run(options);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return row_of(outcome.json()["profile"], "idle")["watts"];
  }

  /// The meter's watts in the last refresh of `top`.
  [[nodiscard]] double top_w(Words options) const {
    write_model(*this);
    options.insert(options.begin(),
                   {"top", "--model", "model.json", "--channel", "P2", "--every", "500ms", "--json"});
    const auto top = start(options);
    EXPECT_TRUE(top->await_output(R"("channel":"P2")", test_timeout)) << top->errors();
    const Words lines = split(trim(top->interrupt().out), '\n');
    return Json::parse(lines.back())["watts"];
  }

  std::atomic<bool> is_steady = false;

  void TearDown() override {
    ServiceTest::TearDown();
    meter = {};
  }
};

TEST_F(StoredAudit, ARecordingsCorrectionAppliesToLaterCampaignsAndToTop) {
  const auto recorder = start({"record", "--source", source()});
  ASSERT_TRUE(await_rows("frames", 150));
  ASSERT_EQ(recorder->interrupt().status, 0);
  is_steady = true;
  const Json audit = json_of({"audit", "--reference", "P1", "--store"});
  EXPECT_TRUE(audit["campaign"].is_null());
  EXPECT_NEAR(audit["stored"]["gain"], 1.25, 0.03);
  EXPECT_NEAR(audit["channels"][0]["delay_s"], 0.225, 0.05);
  EXPECT_EQ(json_of({"results", "1"})["meter"]["gain"], audit["stored"]["gain"]);
  EXPECT_THAT(run({"results", "1"}).out, HasSubstr("watts = 1.2"));
  EXPECT_THAT(page_from(*this, {"1"}), HasSubstr("</html>"));
  // The recording is still the one to audit, and its readings keep their scale.
  EXPECT_EQ(json_of({"audit", "--reference", "P1"})["channels"], audit["channels"]);
  EXPECT_EQ(number("SELECT min(value) FROM readings WHERE channel = 'P2'"), 85);

  EXPECT_NEAR(idle_w({"--source", source()}), 150, 1.5);
  const Json timing = json_of({"results", "2"})["meter"];
  EXPECT_EQ(timing["timing_from"], "fitted");
  EXPECT_GT(timing["lag_s"], 0.05);
  EXPECT_NEAR(top_w({"--source", source()}), 150, 1.5);

  // A second audit sees the corrected values, and its correction builds on the first.
  const Json again = json_of({"audit", "2", "--reference", "P1", "--store"});
  EXPECT_NEAR(again["channels"][0]["bias"], 0, 0.01);
  EXPECT_NEAR(idle_w({"--source", source()}), 150, 1e-6);

  json_of({"merge", database, "--db", "merged.db"});
  EXPECT_EQ(json_of({"results", "1", "--db", "merged.db"})["meter"]["gain"], audit["stored"]["gain"]);
}

TEST_F(StoredAudit, TheServiceStoresACorrectionAndAppliesItToItsMetrics) {
  const std::uint16_t metrics_port = reserved_port();
  start_service(fmt::format("prometheus = {}\n", metrics_port));
  ASSERT_TRUE(await_frames(10));
  call("POST /v1/marks", {{"label", "varied"}});
  ASSERT_TRUE(await_frames(150));
  call("DELETE /v1/marks");
  is_steady = true;
  ASSERT_TRUE(await_frames(30));
  expect_refusal({"audit", "--reference", "P1", "--recording"}, {"only campaigns"});
  const Outcome outcome = run({"audit", "--reference", "P1", "--store"});
  EXPECT_THAT(outcome.out, HasSubstr("Stored as calibration 2.")) << outcome.err;

  const std::string metrics =
      launch("curl", {"-s", "--noproxy", "*", fmt::format("http://127.0.0.1:{}/metrics", metrics_port)})
          ->wait()
          .out;
  EXPECT_NEAR(std::stod(between(metrics, R"(channel="P2",simulated="false"} )", "\n")), 150, 1.5);
  EXPECT_NEAR(top_w({}), 150, 1.5);
  EXPECT_NEAR(idle_w({}), 150, 1.5);
  // The audited campaign keeps the scale with which it was measured.
  EXPECT_NEAR(call("POST /v1/campaigns/1/audit", {{"reference", "P1"}})["channels"][0]["gain"], 0.8, 0.02);
}

}  // namespace
}  // namespace wattbench::test
