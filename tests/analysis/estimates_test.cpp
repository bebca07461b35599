#include <gmock/gmock.h>

#include <cmath>
#include <functional>

#include "analysis/meter/screening.hpp"
#include "analysis/power-model/drift_detector.hpp"
#include "analysis/power-model/model_error.hpp"
#include "analysis/superposition/comparison.hpp"

namespace wattbench {
namespace {

/// A made-up machine whose power alternates between 50 W and 250 W every 10 s. Its model has a stated error
/// of 10 %, and its meter's readings are late by a whole step.
class ModelAgainstMeter : public testing::Test {
 protected:
  /// A factor of zero makes that side silent.
  void pass(Nanoseconds length, double model_factor, double meter_factor = 1) {
    for (const Instant end = now + length; now < end;) {
      now += 500ms;
      if (model_factor > 0) {
        detector.add_estimate({now - 500ms, now}, model_factor * true_w(now));
      }
      if (meter_factor > 0 && now.time_since_epoch() % timing.period == 0s) {
        detector.add_reading(now, meter_factor * true_w(now - timing.lag), timing);
      }
    }
  }

  static double true_w(Instant window_end) {
    return (window_end - 1ns).time_since_epoch() / 10s % 2 == 0 ? 50 : 250;
  }

  MeterTiming timing{.period = 2s, .window = 2s, .lag = 10s};
  DriftDetector detector{0.1, 2min};
  Instant now{1000s};
};

TEST_F(ModelAgainstMeter, DriftsOnlyAfterAWholeSpanBeyondTheStatedError) {
  pass(10min, 1.09);
  EXPECT_FALSE(detector.drift());
  detector = DriftDetector(0.1, 2min);
  pass(2min, 1.2);
  EXPECT_FALSE(detector.drift());
  pass(20s, 1.2);
  ASSERT_TRUE(detector.drift());
  EXPECT_NEAR(detector.drift()->meter_w, 150, 1e-6);
  EXPECT_NEAR(detector.drift()->model_w, 180, 1e-6);
}

TEST_F(ModelAgainstMeter, ADriftLastsUntilTheTwoClearlyAgree) {
  pass(3min, 0.8);
  EXPECT_TRUE(detector.drift());
  pass(5min, 0.91);
  EXPECT_TRUE(detector.drift());
  pass(3min, 0.95);
  EXPECT_FALSE(detector.drift());
}

TEST_F(ModelAgainstMeter, ReadingsArePairedByTheirWindowsAndGapsDoNotCount) {
  // The span is one step long, so a reading that was paired by its arrival would always differ by 200 W.
  detector = DriftDetector(0.1, 10s);
  for (const auto& [model_factor, meter_factor] : {std::pair{1, 1}, {0, 1}, {1, 1}, {1, 0}, {1, 1}}) {
    for (int second = 0; second < 45; ++second) {
      pass(1s, model_factor, meter_factor);
      ASSERT_FALSE(detector.drift());
    }
  }
  pass(30s, 1.5);
  EXPECT_TRUE(detector.drift());
}

TEST_F(ModelAgainstMeter, APlugsValueHoldsUntilItsNextReportButNotAcrossAGap) {
  const MeterTiming plug{.period = 2s, .window = 2s, .on_change = true};
  detector.add_reading(now, 100, plug);
  pass(3min, 1, 0);
  detector.note_meter_gap();
  detector.add_reading(now, 100, plug);
  EXPECT_FALSE(detector.drift());
  pass(3min, 1, 0);
  detector.add_reading(now, 150, plug);
  ASSERT_TRUE(detector.drift());
  EXPECT_NEAR(detector.drift()->meter_w, 100, 1e-6);
  EXPECT_NEAR(detector.drift()->model_w, 150, 1e-6);
}

TEST(ModelEstimates, MayStayOnOneValue) {
  std::vector<Reading> readings;
  for (int index = 0; index < 200; ++index) {
    const double noise_w = index < 100 ? std::sin(2.4 * index) : 0;
    readings.push_back({Instant(index * 500ms), 40 + noise_w});
  }
  MeterTiming timing{.period = 500ms, .window = 500ms};
  EXPECT_EQ(sound_readings(readings, timing).size(), 100);
  timing.origin = TimingOrigin::model;
  EXPECT_EQ(sound_readings(readings, timing).size(), 200);
}

Results results_with_error_of_a_tenth() {
  Results results;
  results.campaign.channel.info.is_estimated = true;
  results.meter.accuracy = 0.1;
  return results;
}

TEST(ModelEstimates, CarryTheStatedErrorIntoComparisonsOfCampaigns) {
  Results estimated = results_with_error_of_a_tenth();
  estimated.profile = {{.condition = "idle", .watts = 30, .block_w = {{1, 29.99}, {2, 30.01}}},
                       {.condition = "cpu", .watts = 40, .block_w = {{1, 40.01}, {2, 39.99}}}};
  Results measured = estimated;
  measured.campaign.channel.info.is_estimated = false;
  const Comparison plain = compare(measured, measured);
  const Comparison mixed = compare(estimated, measured);
  // An estimate of 40 W is 10 % too low for a true 44.44 W, and 10 % too high for a true 36.36 W.
  EXPECT_NEAR(mixed.profile[1].watts.interval->high - plain.profile[1].watts.interval->high, 4.444, 0.001);
  EXPECT_NEAR(plain.profile[1].watts.interval->low - mixed.profile[1].watts.interval->low, 3.636, 0.001);
  // The rise is largest if idle lies 2.727 W below its estimate.
  EXPECT_NEAR(mixed.profile[1].rise->interval->high - plain.profile[1].rise->interval->high,
              std::hypot(4.444, 2.727), 0.001);
  EXPECT_NEAR(
      compare(measured, estimated).profile[1].watts.interval->high - plain.profile[1].watts.interval->high,
      3.636, 0.001);
  EXPECT_THAT(mixed.warnings, testing::Contains(Warning{WarningCode::one_estimated}));
}

TEST(ModelEstimates, CarryTheStatedErrorIntoRatiosOfEnergyButNotOfTime) {
  const auto exactly = [](double value) { return Mean{value, Interval{value, value}}; };
  Results results = results_with_error_of_a_tenth();
  results.work.tasks = {{.task = {"old"},
                         .figures = {{"seconds", "s", exactly(2)},
                                     {"joules", "J", exactly(100)},
                                     {"joules_above_idle", "J", exactly(10)}}},
                        {.task = {"new", "old"},
                         .figures = {{"seconds", "s", exactly(2.1), exactly(1.05)},
                                     {"joules", "J", exactly(105), exactly(1.05)},
                                     {"joules_above_idle", "J", exactly(10.5), exactly(1.05)}}}};
  include_model_error_in_tasks(results);
  const TaskRow& row = results.work.tasks.back();
  EXPECT_EQ(row.find("seconds")->ratio->interval->low, 1.05);
  EXPECT_NEAR(row.find("joules")->mean.interval->low, 105 / 1.1, 1e-9);
  EXPECT_NEAR(row.find("joules")->mean.interval->high, 105 / 0.9, 1e-9);
  EXPECT_NEAR(row.find("joules")->ratio->interval->low, 0.911, 0.001);
  EXPECT_NEAR(row.find("joules")->ratio->interval->high, 1.210, 0.001);
  EXPECT_TRUE(row.find("joules_above_idle")->mean.interval->contains(0));
  EXPECT_FALSE(row.find("joules_above_idle")->ratio);
}

}  // namespace
}  // namespace wattbench
