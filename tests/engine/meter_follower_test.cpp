#include "engine/live/meter_follower.hpp"

#include <gmock/gmock.h>

#include "engine/live/metered_totals.hpp"

namespace wattbench::test {
namespace {

class MeteredTotal : public testing::Test {
 protected:
  void hear(Nanoseconds time, double watts) {
    totals.hear(FollowedReading{"serial:a", "P1", {Instant(time), watts}, timing});
  }

  /// Returns the total of an interval that the model puts at 1 W, unless it still waits at `now`.
  std::optional<double> total_w(Nanoseconds start, Nanoseconds end, Nanoseconds now) {
    totals.add({.span = {Instant(start), Instant(end)}, .watts = 1});
    return total_w(now);
  }

  std::optional<double> total_w(Nanoseconds now) {
    const std::vector<LivePower> complete = totals.take_complete(Instant(now));
    return complete.empty() ? std::nullopt : std::optional(complete.front().watts);
  }

  MeterTiming timing{.period = 1s, .window = 1s};
  MeteredTotals totals{2s};
};

TEST_F(MeteredTotal, AReadingCoversTheTimeBeforeItAndStandsUntilAGap) {
  hear(100s, 10);
  hear(101s, 20);
  hear(104s, 60);
  hear(105s, 80);
  EXPECT_EQ(total_w(100s, 104s, 105s), (20 + 3 * 60) / 4.0);
  EXPECT_EQ(total_w(105s, 106s, 107s), std::nullopt);
  EXPECT_EQ(total_w(108s), 80);
  EXPECT_EQ(total_w(106s, 107s, 109s), 1);
}

TEST_F(MeteredTotal, WaitsForTheReadingsThatTheLagDelays) {
  timing.lag = 1s;
  hear(100s, 10);
  hear(101s, 10);
  EXPECT_EQ(total_w(100s, 101s, 101s), std::nullopt);
  hear(102s, 90);
  EXPECT_EQ(total_w(102s), 90);
}

TEST_F(MeteredTotal, APlugsReadingHoldsUntilItsNextOrUntilThePlugIsLost) {
  timing.on_change = true;
  hear(100s, 10);
  hear(103s, 50);
  EXPECT_EQ(total_w(100s, 104s, 104s), 20);
  EXPECT_EQ(total_w(200s, 201s, 201s), 50);
  totals.hear(FollowedGap{Instant(202s)});
  EXPECT_EQ(total_w(202s, 203s, 203s), 1);
}

ChannelTraits followed_channel(const std::string& key, MeterScope scope, const std::string& device = "") {
  return {.key = key, .unit = "W", .info = {.scope = scope, .device = device}};
}

SourceStatus heard_source(const std::string& url, const std::vector<ChannelTraits>& channels) {
  return {.url = url, .given_url = url, .channels = channels, .latest = Frame{}};
}

/// Returns the chosen channel's source and name, or the objection.
std::string followed_among(const std::vector<SourceStatus>& sources, const WantedMeter& wanted) {
  Database database;
  try {
    const ChannelChoice channel = meter_for_model(database, sources, wanted).channel;
    return channel.source + " " + channel.name();
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST(FollowedMeter, IsTheOneThatMeasuresWhatTheModelEstimates) {
  const WantedMeter wanted{{.scope = MeterScope::gpu, .device = "0000:02:00.0"}, "P1"};
  std::vector<SourceStatus> sources{
      heard_source("serial:a", {followed_channel("P1", MeterScope::wall)}),
      heard_source("nvml:0", {followed_channel("power_w", MeterScope::gpu, "0000:01:00.0")})};
  EXPECT_THAT(followed_among(sources, wanted), testing::HasSubstr("no channel measures"));
  sources.push_back(heard_source("nvml:1", {followed_channel("power_w", MeterScope::gpu, "0000:02:00.0")}));
  sources.push_back(heard_source("serial:b", {followed_channel("other", MeterScope::unknown)}));
  EXPECT_EQ(followed_among(sources, wanted), "nvml:1 power_w");
}

TEST(FollowedMeter, IsNeverGuessedAmongSeveralClamps) {
  const std::vector<SourceStatus> board{heard_source(
      "serial:a", {followed_channel("P1", MeterScope::wall), followed_channel("P2", MeterScope::wall)})};
  EXPECT_THAT(followed_among(board, {{.scope = MeterScope::wall}}), testing::HasSubstr("--channel"));
  EXPECT_EQ(followed_among(board, {{.scope = MeterScope::wall}, "P1+P2"}), "serial:a P1+P2");
}

}  // namespace
}  // namespace wattbench::test
