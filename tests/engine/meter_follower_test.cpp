#include "engine/live/meter_follower.hpp"

#include <gmock/gmock.h>

namespace wattbench::test {
namespace {

ChannelTraits followed_channel(const std::string& key, MeterScope scope, const std::string& device = "") {
  return {.key = key, .unit = "W", .info = {.scope = scope, .device = device}};
}

/// Each of the source's channels reads `watts` more than the one before.
void hear_watts(MeterFollower& follower, const SourceChannels& source, Nanoseconds time, double watts) {
  Frame frame{.arrived = Instant(time)};
  for (const ChannelTraits& channel : source.channels) {
    frame.samples.push_back({channel.key, watts * static_cast<double>(frame.samples.size() + 1)});
  }
  follower.hear(source, frame);
}

std::optional<double> followed_w(const MeterFollower& follower, Nanoseconds start, Nanoseconds end) {
  const auto mean = follower.mean_over({Instant(start), Instant(end)});
  return mean ? std::optional(mean->watts) : std::nullopt;
}

TEST(FollowedMeter, AReadingCoversTheTimeBeforeItAndStandsUntilAGap) {
  MeterFollower follower({.scope = MeterScope::wall}, "", {});
  const SourceChannels board{"serial:a", {followed_channel("P1", MeterScope::wall)}};
  hear_watts(follower, board, 100s, 10);
  hear_watts(follower, board, 101s, 20);
  hear_watts(follower, board, 104s, 60);
  hear_watts(follower, board, 105s, 80);
  EXPECT_EQ(followed_w(follower, 100s, 104s), (20 + 3 * 60) / 4.0);
  EXPECT_EQ(followed_w(follower, 106s, 107s), 80);
  EXPECT_EQ(followed_w(follower, 108s, 109s), std::nullopt);
}

TEST(FollowedMeter, APlugsReadingHoldsUntilItsNext) {
  MeterFollower follower({.scope = MeterScope::wall}, "", {});
  SourceChannels plug{"mqtt://a", {followed_channel("power", MeterScope::wall)}};
  plug.channels.front().on_change = true;
  hear_watts(follower, plug, 100s, 10);
  hear_watts(follower, plug, 103s, 50);
  EXPECT_EQ(followed_w(follower, 100s, 104s), 20);
  EXPECT_EQ(followed_w(follower, 200s, 201s), 50);
}

TEST(FollowedMeter, IsTheOneThatMeasuresWhatTheModelEstimates) {
  MeterFollower follower({.scope = MeterScope::gpu, .device = "0000:02:00.0"}, "P1", {});
  hear_watts(follower, {"serial:a", {followed_channel("P1", MeterScope::wall)}}, 100s, 500);
  hear_watts(follower, {"nvml:0", {followed_channel("power_w", MeterScope::gpu, "0000:01:00.0")}}, 100s, 70);
  EXPECT_EQ(followed_w(follower, 100s, 101s), std::nullopt);
  EXPECT_THAT(follower.objection(), testing::HasSubstr("no channel measures"));
  hear_watts(follower, {"nvml:1", {followed_channel("power_w", MeterScope::gpu, "0000:02:00.0")}}, 100s, 200);
  EXPECT_EQ(followed_w(follower, 100s, 101s), 200);
  EXPECT_EQ(follower.objection(), "");
}

TEST(FollowedMeter, IsNeverGuessedAmongSeveralClamps) {
  const SourceChannels board{
      "serial:a", {followed_channel("P1", MeterScope::wall), followed_channel("P2", MeterScope::wall)}};
  MeterFollower unnamed({.scope = MeterScope::wall}, "", {});
  hear_watts(unnamed, board, 100s, 10);
  EXPECT_EQ(followed_w(unnamed, 100s, 101s), std::nullopt);
  EXPECT_THAT(unnamed.objection(), testing::HasSubstr("--channel"));

  MeterFollower named({.scope = MeterScope::wall}, "P1+P2", {});
  hear_watts(named, board, 100s, 10);
  EXPECT_EQ(followed_w(named, 100s, 101s), 30);
}

}  // namespace
}  // namespace wattbench::test
