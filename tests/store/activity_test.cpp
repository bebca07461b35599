// Samples of activity are stored once, and go wherever their campaign goes. All the samples here are made up.
#include "store/readings/activity.hpp"

#include <SQLiteCpp/SQLiteCpp.h>

#include <cmath>

#include "engine/recorder/store_writer.hpp"
#include "store/campaigns/phases.hpp"
#include "store/readings/retention.hpp"
#include "tests/support/sandbox.hpp"
#include "tests/support/stored_rig.hpp"

namespace wattbench::test {
namespace {

RecordingEvent busy_event(TimeSpan span, double threads, bool is_detailed) {
  return {0, ActivitySampled{{span, {{"cpu.busy_threads", threads}}}, is_detailed}};
}

class StoredActivity : public Sandbox {
 protected:
  /// Fills a span with samples of a second each, whose value is their start in seconds.
  static void fill(StoredRig& rig, TimeSpan span, bool is_detailed) {
    rig.database.transaction([&] {
      for (Instant start = span.start; start < span.end; start += 1s) {
        rig.log(busy_event({start, start + 1s}, to_seconds(start.time_since_epoch()), is_detailed));
      }
    });
  }

  /// Stores a campaign from 101 s to 118 s, with activity from 0 s to 3000 s.
  static Campaign run_amid_activity(StoredRig& rig) {
    Campaign campaign = rig.run_whole();
    fill(rig, {Instant(0s), Instant(3000s)}, false);
    return campaign;
  }

  [[nodiscard]] Json extent() const {
    return rows("SELECT min(start_s), max(end_s), count(*) FROM activity");
  }

  /// The analysis reads 6.4 s before the campaign and 1.6 s after it, and a little more for the meter's
  /// timing.
  const Json campaign_extent = Json::parse("[[94, 120, 26]]");
};

TEST_F(StoredActivity, APhaseGetsTheSamplesOfItsOwnMachineThatOverlapIt) {
  StoredRig other(path(database), {"other", "boot"}, 0s);
  other.log(busy_event({Instant(100s), Instant(200s)}, 64, true));
  StoredRig rig(path(database), {"rig", "boot"}, 0s);
  const Phase phase = load_phases(rig.database, rig.run_whole().id).at(0);
  ASSERT_EQ(phase.span.start, Instant(101s));
  save_activity(
      rig.database, {"rig", "boot"},
      std::vector<ActivitySample>{{{Instant(99s), Instant(101s)}, {{"a", 1}}},
                                  {{Instant(101s), Instant(102s)}, {{"a", 2.5}, {"b", 1.234567e10}}},
                                  {{Instant(102s), Instant(105s)}, {{"a", NAN}, {"b", 3}}},
                                  {{Instant(105s), Instant(106s)}, {{"a", 4}}}});
  const std::vector<ActivitySample> samples = load_activity(rig.database, phase, phase.span);
  ASSERT_EQ(samples.size(), 2);
  EXPECT_EQ(samples[0].values, (CounterValues{{"a", 2.5}, {"b", 1.234567e10}}));
  EXPECT_EQ(samples[1].values, (CounterValues{{"b", 3}}));
  EXPECT_EQ(samples[1].span.end, Instant(105s));
  EXPECT_EQ(
      rows(
          "SELECT start_s, end_s, counter, value, phase_id FROM activity WHERE host = 'rig' AND end_s < 106"),
      Json::parse(R"([[99, 101, "a", 1, null], [101, 102, "a", 2.5, 1], [101, 102, "b", 1.234567e10, 1],
                            [102, 105, "b", 3, 2]])"));
}

TEST_F(StoredActivity, NoTimeIsCountedTwiceAndACampaignsSamplesComeFirst) {
  StoredRig rig(path(database), {"rig", "boot"}, 0s);
  rig.log(busy_event({Instant(0s), Instant(2s)}, 1, false));
  rig.log(busy_event({Instant(1s), Instant(3s)}, 2, false));
  rig.log(busy_event({Instant(2s), Instant(6s)}, 3, false));
  rig.log(busy_event({Instant(4s), Instant(5s)}, 4, true));
  rig.log(busy_event({Instant(5s), Instant(7s)}, 5, true));
  rig.log(busy_event({Instant(6s), Instant(8s)}, 6, false));
  EXPECT_EQ(rows("SELECT start_s, end_s, value FROM activity"),
            Json::parse("[[0, 2, 1], [4, 5, 4], [5, 7, 5]]"));
}

TEST_F(StoredActivity, ExportAndMergeCarryThatOfTheCampaignOnce) {
  StoredRig rig(path("rig.db"), {"rig", "boot"}, 0s);
  run_amid_activity(rig);
  ASSERT_EQ(run({"export", "--db", "rig.db", "-o", "copy.db"}).status, 0);
  // The target gives its first ids to another clock and other counters.
  StoredRig target(path(database), {"lab", "boot"}, 0s);
  target.log({0, ActivitySampled{{{Instant(100s), Instant(101s)}, {{"cpu.clock_hz", 1e9}}}}});
  json_of({"merge", "copy.db", "copy.db"});
  EXPECT_EQ(rows("SELECT min(start_s), max(end_s), count(*) FROM activity "
                 "WHERE host = 'rig' AND counter = 'cpu.busy_threads' AND value = start_s"),
            campaign_extent);
  json_of({"merge", "rig.db"});
  EXPECT_EQ(extent(), Json::parse("[[0, 3000, 3001]]"));

  const Json exported =
      json_of({"export", "--db", "rig.db", "--table", "activity", "-o", "-"}).at("activity");
  ASSERT_EQ(exported.size(), 26);
  EXPECT_EQ(exported[9]["value"], 103);
  EXPECT_EQ(exported[9]["condition"], "a");
}

TEST_F(StoredActivity, PruningKeepsThatOfACampaign) {
  StoredRig rig(path(database), {"rig", "boot"}, 0s);
  run_amid_activity(rig);
  rig.log({0, RecordingEnded{Instant(4000s)}});
  EXPECT_TRUE(prune_some(rig.database, 1s).has_more);
  EXPECT_FALSE(prune_some(rig.database, 1s).has_more);
  EXPECT_EQ(extent(), campaign_extent);
}

TEST_F(StoredActivity, WhatWaitedForALockedFileIsAllRescued) {
  StoreWriter writer(path(database), [](const std::string& /*notice*/) {});
  const Instant now = BootClock::now();
  std::vector<RecordingEvent> events{
      {0, Anchor{now}}, {0, RecordingBegan{"r", source(), now}}, busy_event({now, now + 1s}, 1, false)};
  writer.write(events, true);
  SQLite::Database other(path(database).string(), SQLite::OPEN_READWRITE);
  other.exec("BEGIN IMMEDIATE");
  events = {busy_event({now + 1s, now + 2s}, 2, false)};
  writer.write(events, true);
  // This sample takes all the room in memory, so the next waits in the temporary file.
  ActivitySample large{{now + 2s, now + 3s}};
  for (std::size_t index = 0; 2 * index < StoreWriter::most_samples_held; ++index) {
    large.values[std::to_string(index)] = NAN;
  }
  events = {{0, ActivitySampled{large}}, busy_event({now + 3s, now + 4s}, 4, true)};
  writer.write(events, true);
  writer.finish(0s);
  database = "wattbench.rescued.db";
  EXPECT_EQ(rows("SELECT value, round(end_s - start_s, 3) FROM activity"),
            Json::parse("[[1, 1], [2, 1], [4, 1]]"));
  EXPECT_EQ(rows("PRAGMA foreign_key_check"), Json::array());
}

}  // namespace
}  // namespace wattbench::test
