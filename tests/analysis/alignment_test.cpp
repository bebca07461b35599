#include "analysis/phases/alignment.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "analysis/phases/phase_scan.hpp"
#include "analysis/phases/settling.hpp"

namespace wattbench {
namespace {

constexpr MeterTiming meter{.period = 500ms, .window = 500ms, .lag = 30ms};

std::vector<Reading> every_period(const std::vector<double>& values) {
  std::vector<Reading> readings;
  readings.reserve(values.size());
  for (const double value : values) {
    readings.push_back({Instant(std::ssize(readings) * meter.period), value});
  }
  return readings;
}

PhaseScan scan(TimeSpan phase, std::span<const Reading> readings, const MeterTiming& timing = meter) {
  PhaseScan scanned(phase, timing);
  scanned.add(readings);
  return scanned;
}

TEST(Alignment, LeavesOutReadingsThatStraddleAnEdge) {
  const auto readings = every_period({0, 1, 2, 3, 4, 5, 6});
  // Reading 3 covers 0.97 s to 1.47 s, and reading 5 arrives after the end but covers 1.97 s to 2.47 s.
  const TimeSpan phase{Instant(1s), Instant(2480ms)};
  EXPECT_EQ(scan(phase, readings).power().watts, 4.5);
  EXPECT_EQ(scan(phase, readings).power().whole_phase_w, 3);
}

TEST(Alignment, ALateReadingKeepsItsWeightAndAChangeOfPaceDoesNot) {
  auto late = every_period({50, 50, 50, 90, 50, 50});
  late[3].reported += 300ms;
  EXPECT_EQ(scan({Instant(-30ms), Instant(3s)}, late).power().watts, 58);

  // Five seconds at 300 W are reported ten times as often as five at 100 W.
  std::vector<Reading> uneven;
  for (Instant time(50ms); time <= Instant(10s); time += time < Instant(5s) ? 50ms : 500ms) {
    uneven.push_back({time, time <= Instant(5s) ? 300.0 : 100.0});
  }
  EXPECT_NEAR(scan({Instant(0s), Instant(10s)}, uneven, {.period = 50ms, .window = 50ms}).power().watts, 200,
              1e-6);
}

TEST(Alignment, ASilenceSpoilsThePhaseButOneLostReadingDoesNot) {
  auto readings = every_period(std::vector<double>(21, 50));
  const TimeSpan phase{Instant(0s), Instant(10s)};
  readings.erase(readings.begin() + 5);
  EXPECT_EQ(scan(phase, readings).fault(), std::nullopt);
  readings.resize(15);
  EXPECT_EQ(scan(phase, readings).fault().value().kind, PhaseFault::Kind::silent);
}

RC_GTEST_PROP(Alignment, TheShortestPhaseHoldsAWholeReading, ()) {
  const Instant start(*rc::gen::inRange(0, 2000) * 1ms);
  const auto readings = every_period(std::vector<double>(12, 50));
  RC_ASSERT(!scan({start, start + shortest_phase(meter)}, readings).fault());
}

std::vector<CountedArrival> arrivals_with(const std::function<Nanoseconds(int)>& lateness) {
  std::vector<CountedArrival> arrivals;
  arrivals.reserve(100);
  for (int number = 0; number < 100; ++number) {
    arrivals.push_back({number, number + 1, Instant(number * 500ms + lateness(number))});
  }
  return arrivals;
}

TEST(Delay, FramesHeldInABacklogGoBackToWhenTheyWereMade) {
  const auto lateness = [](int number) { return number >= 40 && number < 48 ? (48 - number) * 499ms : 0ms; };
  const auto delays = find_delays(arrivals_with(lateness));
  ASSERT_EQ(delays.size(), 8);
  for (const FrameDelay& delay : delays) {
    EXPECT_NEAR(to_seconds(delay.delay), to_seconds(lateness(static_cast<int>(delay.frame_id))), 0.025);
  }
}

TEST(Delay, JitterDriftAndPausesAreNoDelay) {
  EXPECT_TRUE(find_delays(arrivals_with([](int number) { return number % 3 * 10ms; })).empty());
  EXPECT_TRUE(find_delays(arrivals_with([](int number) { return std::abs(number - 50) * 1ms; })).empty());
  EXPECT_TRUE(find_delays(arrivals_with([](int number) { return number > 70 ? 3s : 0s; })).empty());
}

RC_GTEST_PROP(Delay, AHubThatPollsAddsNoneBeyondItsOwnInterval, ()) {
  const Nanoseconds poll = *rc::gen::inRange(90'000, 400'000) * 1us;
  std::vector<CountedArrival> arrivals;
  arrivals.reserve(2400);
  for (int number = 0; number < 2400; ++number) {
    arrivals.push_back({number, number, Instant((number * 500ms / poll + 1) * poll)});
  }
  RC_ASSERT(std::ranges::all_of(find_delays(arrivals),
                                [&](const FrameDelay& delay) { return delay.delay <= poll; }));
}

TEST(Delay, ARestartOrADamagedCounterIsNoDelay) {
  auto arrivals = arrivals_with([](int /*number*/) { return 0s; });
  arrivals[30].counter = 931;
  for (std::size_t index = 60; index < arrivals.size(); ++index) {
    arrivals[index].counter -= 60;
  }
  EXPECT_TRUE(find_delays(arrivals).empty());
}

TEST(Settling, WaitsOutAFallAndAPlateauAboveRest) {
  EXPECT_FALSE(has_stopped_falling(every_period({90}), meter, std::nullopt));
  EXPECT_FALSE(has_stopped_falling(every_period({120, 90}), meter, std::nullopt));
  EXPECT_TRUE(has_stopped_falling(every_period({120, 79, 78}), meter, 78));
  EXPECT_FALSE(has_stopped_falling(every_period({120, 120, 120}), meter, 78));
  EXPECT_TRUE(has_stopped_falling(every_period({78.5}), meter, 78));
  EXPECT_FALSE(has_stopped_falling(every_period({81}), meter, 78));
}

TEST(Alignment, ASnapshotMustBeInsideWhereverItLay) {
  const std::vector<Reading> readings{{Instant(1s), 1}, {Instant(6s), 2}, {Instant(11s), 3}};
  EXPECT_EQ(scan({Instant(0s), Instant(11s)}, readings, {.period = 5s, .window = 300ms, .slack = 900ms})
                .power()
                .watts,
            2.5);
}

TEST(Alignment, APlugsValuesCountForAsLongAsTheyHeld) {
  const MeterTiming plug{.period = 2s, .window = 2s, .on_change = true};
  const TimeSpan phase{Instant(100s), Instant(112s)};
  const std::vector<Reading> changing{
      {Instant(20s), 40}, {Instant(101s), 100}, {Instant(111s), 200}, {Instant(111500ms), 200}};
  EXPECT_NEAR(scan(phase, changing, plug).power().watts, 110, 1e-9);
  EXPECT_TRUE(scan(phase, std::span(changing).first(1), plug).is_carried_over());
  EXPECT_TRUE(scan(phase, {}, plug).fault());
  const std::vector<Reading> spike{{Instant(20s), 40}, {Instant(110s), 90}, {Instant(111s), 40}};
  EXPECT_NEAR(scan(phase, spike, plug).power().watts, 45, 1e-9);
  const std::vector<Reading> ramp{{Instant(100s), 50},
                                  {Instant(101s), 60},
                                  {Instant(102s), 70},
                                  {Instant(103s), 80},
                                  {Instant(104s), 100}};
  EXPECT_NEAR(scan(phase, ramp, plug).power().watts, 95, 1e-9);
  // By the clock, the first value in the phase may still be the old one.
  const std::vector<Reading> regular{{Instant(90100ms), 40},
                                     {Instant(95100ms), 40},
                                     {Instant(100100ms), 40},
                                     {Instant(105100ms), 100},
                                     {Instant(110100ms), 100}};
  EXPECT_EQ(scan(phase, regular, plug).power().watts, 100);
}

TEST(WarmUp, IsCutFromLongPhasesOnlyAndARampNeverSettles) {
  const auto power_of = [](int count, const std::function<double(double)>& watts_at) {
    std::vector<double> values(static_cast<std::size_t>(count));
    for (int index = 0; index < count; ++index) {
      values[static_cast<std::size_t>(index)] = watts_at(1.0 * index / count) + 0.1 * (index * 7 % 5);
    }
    return scan({Instant(0s), Instant(count * meter.period)}, every_period(values)).power();
  };
  const auto warms_up = [](double share) { return share < 0.2 ? 80 + 100 * share : 100; };
  for (const int count : {1000, 1'000'000}) {
    const PhasePower settled = power_of(count, warms_up);
    EXPECT_NEAR(settled.watts, 100.2, 0.02);
    EXPECT_NEAR(to_seconds(settled.used_from.time_since_epoch()), 0.1 * count, 0.01 * count);
    EXPECT_EQ(settled.has_settled, true);
  }
  EXPECT_EQ(power_of(90, warms_up).has_settled, std::nullopt);
  EXPECT_EQ(power_of(1000, [](double share) { return 80 + 20 * share; }).has_settled, false);
}

}  // namespace

}  // namespace wattbench
