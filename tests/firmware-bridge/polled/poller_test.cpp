// The poller, on a simulated clock.
#include "firmware-bridge/decoders/polled/poller.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <random>

#include "tests/support/meters/collector.hpp"

namespace wattbench::test {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

struct PollRig {
  explicit PollRig(MeterDescription description = {.channels = {{.key = polled_power_key, .is_main = true}}},
                   const PollOptions& options = {})
      : poller(options) {
    poller.describe(std::move(description));
  }

  /// Polls as a source would, with replies that take from 10 to 110 ms.
  void run_until(double end_s, const std::function<std::vector<Sample>(double)>& samples_at) {
    while (now < Instant(from_seconds(end_s))) {
      const Nanoseconds delay = 10ms + random() % 100 * 1ms;
      poller.add({now, now + delay}, {{samples_at(to_seconds((now + delay / 2).time_since_epoch()))}}, heard);
      now = poller.next_poll(now, now + delay);
    }
  }

  void read_until(double end_s, const std::function<double(double)>& watts_at) {
    run_until(end_s,
              [&](double time_s) { return std::vector<Sample>{{polled_power_key, watts_at(time_s)}}; });
  }

  [[nodiscard]] std::vector<double> times_s_after(double start_s) const {
    std::vector<double> times_s;
    for (const Frame& frame : heard.frames) {
      if (frame.arrived > Instant(from_seconds(start_s))) {
        times_s.push_back(to_seconds(frame.arrived.time_since_epoch()));
      }
    }
    return times_s;
  }

  Poller poller;
  Collector heard;
  Instant now{100s};
  std::mt19937 random{7};
};

/// The time of the latest refresh, for a meter whose refreshes lie 0.37 of a period past the multiples of it.
double last_refresh_s(double time_s, double refresh_s) {
  return (std::floor(time_s / refresh_s - 0.37) + 0.37) * refresh_s;
}

/// A load that changes often for two minutes, and then only every 47 s.
double restless_then_steady_w(double time_s) {
  const double stretch_s = time_s < 220 ? 3.1 : 47;
  return 200 + 60 * std::sin(12.9 * std::floor(time_s / stretch_s));
}

TEST(Poller, ABmcGivesOneReadingForEachRefreshEvenWhileItsValueStands) {
  for (const double refresh_s : {1.0, 2.0, 5.0, 10.0}) {
    SCOPED_TRACE(refresh_s);
    const auto printed_w = [&](double time_s) {
      return 8 * std::round(restless_then_steady_w(last_refresh_s(time_s, refresh_s) - 3) / 8 +
                            (time_s < 220 ? std::fmod(last_refresh_s(time_s, refresh_s) / refresh_s, 3) : 0));
    };
    PollRig rig;
    rig.read_until(800, printed_w);
    ASSERT_TRUE(rig.heard.refresh.is_found);
    EXPECT_NEAR(to_seconds(rig.heard.refresh.period), refresh_s, refresh_s / 40);
    const std::vector<double> times_s = rig.times_s_after(300);
    EXPECT_NEAR(static_cast<double>(times_s.size()), 500 / refresh_s, 2);
    for (const double time_s : times_s) {
      EXPECT_NEAR(time_s, last_refresh_s(time_s + refresh_s / 2, refresh_s), std::max(0.4, refresh_s / 8));
    }
  }
}

TEST(Poller, AMeterThatMeasuresAtEachRequestGivesAReadingForEachPoll) {
  PollRig rig;
  rig.read_until(110, [](double time_s) { return time_s; });
  rig.read_until(120, [](double /*time_s*/) { return 50; });
  EXPECT_NEAR(static_cast<double>(rig.heard.frames.size()), 80, 2);
  EXPECT_NEAR(to_seconds(rig.heard.refresh.period), 0.25, 0.06);
  EXPECT_TRUE(rig.heard.refresh.is_found);
}

TEST(Poller, ASteadyValueIsReadAtTheAssumedPaceOrTheGivenOne) {
  PollRig assumed;
  assumed.read_until(130, [](double /*time_s*/) { return 50; });
  EXPECT_NEAR(static_cast<double>(assumed.heard.frames.size()), 30, 1);
  EXPECT_FALSE(assumed.heard.refresh.is_found);
  PollRig given({.channels = {{.key = polled_power_key}}}, {.refresh = 5s});
  given.read_until(130, [](double /*time_s*/) { return 50; });
  EXPECT_EQ(given.heard.frames.size(), 6);
  EXPECT_TRUE(given.heard.refresh.is_found);
}

TEST(Poller, ALoadThatChangesAtASteadyPaceDoesNotLengthenTheRefresh) {
  PollRig rig;
  rig.read_until(130, [](double time_s) { return last_refresh_s(time_s, 2); });
  rig.read_until(400, [](double time_s) { return 100 + last_refresh_s(last_refresh_s(time_s, 2), 10); });
  EXPECT_NEAR(to_seconds(rig.heard.refresh.period), 2, 0.05);
}

TEST(Poller, AnUnevenRefreshIsFoundToo) {
  PollRig rig;
  double next_s = 0;
  int refreshes = 0;
  rig.read_until(400, [&](double time_s) {
    if (time_s > next_s) {
      next_s = time_s + 4 + static_cast<double>(rig.random() % 200) / 100;
      ++refreshes;
    }
    return 100 + refreshes;
  });
  EXPECT_TRUE(rig.heard.refresh.is_found);
  EXPECT_NEAR(to_seconds(rig.heard.refresh.period), 5, 0.5);
  EXPECT_NEAR(static_cast<double>(rig.times_s_after(130).size()), 54, 5);
}

TEST(Poller, NullsAndPlaceholdersAreGapsAndNeverReadings) {
  for (const double placeholder : {std::nan(""), -1.0, 65535.0, 4294967295.0, 9.9e37}) {
    PollRig rig;
    rig.read_until(110, [&](double time_s) { return time_s > 103 && time_s < 106 ? placeholder : 50; });
    EXPECT_THAT(rig.heard.values(polled_power_key), Each(50));
    ASSERT_FALSE(rig.heard.losses.empty());
    EXPECT_THAT(rig.heard.losses.front().first, HasSubstr("no value"));
    EXPECT_GT(rig.times_s_after(103).front(), 105.9);
  }
}

TEST(Poller, ATotalThatHoldsAPlaceholderIsAGap) {
  for (const double placeholder : {-1.0, 65535.0}) {
    PollRig rig({.channels = {{.key = polled_power_key, .is_main = true},
                              {.key = "supply1_w", .part_of = {polled_power_key}},
                              {.key = "supply2_w", .part_of = {polled_power_key}}}});
    rig.run_until(110, [&](double time_s) {
      const double second_w = time_s > 103 && time_s < 106 ? placeholder : 120;
      return std::vector<Sample>{
          {"supply1_w", 100}, {"supply2_w", second_w}, {polled_power_key, 100 + second_w}};
    });
    EXPECT_THAT(rig.heard.values(polled_power_key), Each(220));
    ASSERT_FALSE(rig.heard.losses.empty());
    EXPECT_THAT(rig.heard.losses.front().first, HasSubstr("supply2_w"));
  }
}

MeterDescription with_counter(double step_j) {
  return {.channels = {{.key = polled_power_key, .is_main = true, .step = 8},
                       {.key = polled_energy_key, .unit = "J", .step = step_j}}};
}

std::vector<Sample> coarse_watts_and_joules(double time_s) {
  return {{polled_power_key, 104}, {polled_energy_key, std::round(101.5 * last_refresh_s(time_s, 5))}};
}

TEST(Poller, AFineCounterGivesTheMainChannel) {
  PollRig rig(with_counter(1));
  rig.run_until(300, coarse_watts_and_joules);
  const std::vector<double> watts = rig.heard.values(counted_power_key);
  ASSERT_GT(watts.size(), 30);
  EXPECT_THAT(std::vector(watts.begin() + 10, watts.end()), Each(DoubleNear(101.5, 3)));
  const Frame& last = rig.heard.frames.back();
  const Frame& earlier = rig.heard.frames[rig.heard.frames.size() - 21];
  EXPECT_NEAR((*last.value(polled_energy_key) - *earlier.value(polled_energy_key)) /
                  to_seconds(last.arrived - earlier.arrived),
              101.5, 0.4);
  EXPECT_TRUE(rig.poller.traits_of(counted_power_key, last).is_main);
  EXPECT_FALSE(rig.poller.traits_of(polled_power_key, last).is_main);

  rig.run_until(340, [](double time_s) { return coarse_watts_and_joules(time_s - 250); });
  EXPECT_THAT(rig.heard.losses.at(0).first, HasSubstr("reset"));
  EXPECT_THAT(rig.heard.values(counted_power_key), Each(DoubleNear(101.5, 10)));
}

TEST(Poller, ACoarseOrStillCounterIsNotUsed) {
  PollRig coarse(with_counter(3600));
  coarse.run_until(160, coarse_watts_and_joules);
  EXPECT_TRUE(coarse.heard.values(counted_power_key).empty());
  EXPECT_TRUE(coarse.poller.traits_of(polled_power_key, coarse.heard.frames.back()).is_main);
  PollRig still(with_counter(1));
  still.run_until(160, [](double /*time_s*/) { return coarse_watts_and_joules(7); });
  EXPECT_TRUE(still.heard.values(counted_power_key).empty());
  EXPECT_NEAR(static_cast<double>(still.heard.frames.size()), 60, 1);
}

TEST(RefreshFinder, ASlowGaugeGivesOneReadingForEachRefreshEvenIfItsValueStands) {
  RefreshFinder gauge(60s);
  std::vector<double> reading_s;
  for (int second = 0; second < 120; ++second) {
    // It refreshes at 10 s and every 30 s after, and stands still from 40 s on.
    const Instant now(second * 1s);
    if (const auto reading = gauge.add({now, now}, {9.0 + (second >= 10 ? 1 : 0) + (second >= 40 ? 1 : 0)})) {
      reading_s.push_back(to_seconds(reading->refreshed.time_since_epoch()));
    }
    EXPECT_EQ(gauge.has_interval(), second >= 40);
  }
  EXPECT_EQ(gauge.period(), 30s);
  EXPECT_THAT(reading_s, ElementsAre(0, 10, 40, 70, 100));
}

}  // namespace
}  // namespace wattbench::test
