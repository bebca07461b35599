#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/core.h>

#include "base/text/text.hpp"
#include "engine/session/conclusion.hpp"
#include "store/campaigns/campaigns.hpp"
#include "store/campaigns/phases.hpp"
#include "store/readings/recording_log.hpp"
#include "tests/support/sandbox.hpp"

namespace wattbench::test {
namespace {

using Store = Sandbox;

TEST_F(Store, HasThePublicViews) {
  const Database created(path(database), Database::Access::durable);
  for (const auto& [view, columns] : std::map<std::string, std::string>{
           {"readings", "host, source, channel, unit, arrived_s, start_s, end_s, value, simulated, phase_id"},
           {"gaps", "host, source, start_s, end_s, reason"},
           {"campaigns", "campaign, uuid, kind, label, notes, host, started_s, status, simulated"},
           {"phases", "phase_id, campaign, block, attempt, condition, start_s, end_s, status"},
           {"phase_loads", "phase_id, load, metric, unit, value"},
           {"phase_power",
            "phase_id, campaign, block, condition, source, channel, watts, readings_used, used_from_s"},
           {"profile",
            "campaign, host, source, channel, simulated, condition, watts, low_w, high_w, whole_phase_w, "
            "rise_w, meter_uncertainty_w, runs"},
           {"superposition",
            "campaign, host, source, channel, simulated, condition, baseline, predicted_w, measured_w, "
            "interaction_w, low_w, high_w, margin_w, verdict, trivial, causes"}}) {
    EXPECT_EQ(number(fmt::format("SELECT count(*) FROM (SELECT {} FROM {})", columns, view)), 0) << view;
  }
}

TEST_F(Store, ANewerForeignOrDamagedFileIsRefusedUntouched) {
  Database(path("newer.db"), Database::Access::durable).sql().exec("PRAGMA user_version = 9999");
  SQLite::Database(path("foreign.db").string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE)
      .exec("CREATE TABLE mine (x)");
  write("text.db", "These are someone's notes, and long enough to pass for the start of a database file.");
  const auto readings = write("r.csv", "time,P1\n0,5\n1,5\n");
  for (const auto& [file, reason] :
       {std::pair{"newer.db", "newer"}, {"foreign.db", "not a wattbench"}, {"text.db", "not a database"}}) {
    const auto before = read_text(path(file));
    expect_refusal({"import", readings, "--db", file}, {reason});
    expect_refusal({"list", "--db", file}, {reason});
    EXPECT_EQ(read_text(path(file)), before) << file;
  }
  expect_refusal({"results"}, {"there is no database"});
  EXPECT_FALSE(std::filesystem::exists(path(database)));
}

TEST_F(Store, LateFramesCountInThePhaseInWhichTheyWereMade) {
  Database file(path(database), Database::Access::durable);
  const ClockName clock{"rig", "boot"};
  std::vector<RecordingEvent> events{{0, Anchor{}},
                                     {0, RecordingBegan{"r", "mqtt://hub/emon/n"}},
                                     {0, ChannelTraits{"P1", "W"}},
                                     {0, TimingFound{"P1", {}, {.period = 1s, .window = 1s}}}};
  // A network load, from 20 s to 30 s, holds the reports from 25 s on until just after it.
  for (int second = 1; second <= 60; ++second) {
    const bool is_held = second >= 25 && second <= 32;
    events.push_back({0, Frame{Instant(is_held ? 32'500ms + second * 1ms : second * 1000ms),
                               {{"P1", second > 20 && second <= 30 ? 90.0 : 40.0}},
                               second}});
  }
  events.push_back({0, RecordingEnded{Instant(60s)}});
  RecordingLog(file, clock).write(events);

  Campaign campaign{.uuid = "c", .channel = {"mqtt://hub/emon/n", {"P1"}}};
  save_campaign(file, campaign);
  attach_recording(file, campaign.id, "r", {});
  detach_recordings(file, campaign.id, Instant(60s));
  for (Phase phase :
       {Phase{.condition = {"net"}, .span = {Instant(20s), Instant(30'100ms)}, .status = PhaseStatus::done},
        Phase{
            .condition = {"idle"}, .span = {Instant(30'100ms), Instant(40s)}, .status = PhaseStatus::done}}) {
    save_phase(file, campaign.id, clock, phase);
  }
  conclude(file, campaign);
  EXPECT_EQ(rows("SELECT condition, watts, readings_used FROM phase_power ORDER BY phase_id"),
            Json::parse(R"([["net", 90, 10], ["idle", 40, 9]])"));
  EXPECT_NEAR(number("SELECT max(arrived_s - end_s) FROM readings"), 7.5, 0.1);
}

}  // namespace
}  // namespace wattbench::test
