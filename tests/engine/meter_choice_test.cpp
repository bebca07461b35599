#include "engine/calibration/meter_choice.hpp"

#include <fmt/core.h>

#include "store/campaigns/campaigns.hpp"
#include "store/readings/calibrations.hpp"
#include "tests/support/meters/fake_port.hpp"
#include "tests/support/sandbox.hpp"
#include "tests/support/warnings.hpp"

namespace wattbench::test {
namespace {

TimingFit following(double rise_w, Nanoseconds lag = 30ms, double r_squared = 0.95) {
  return {.period = 50ms,
          .window = 50ms,
          .lag = lag,
          .r_squared = r_squared,
          .rise_w = rise_w,
          .responds = true,
          .is_used = true};
}

TEST(RespondingChannels, ASecondSupplyIsFoundButNotCrosstalkOrANeighbourThatFollowsLate) {
  SourceChannels source{"mqtt://pi/emon/lab"};
  std::vector<ChannelFit> fits;
  for (const auto& [key, fit] : {std::pair{"P1", following(20, 900ms, 0.8)},
                                 {"P2", following(20)},
                                 {"P3", following(15, 40ms)},
                                 {"P4", following(0.3, 30ms, 0.99)}}) {
    source.channels.push_back({.key = key, .unit = "W"});
    fits.push_back({source.source, key, fit});
  }
  EXPECT_EQ(responding_channels({source}, fits)->name(), "P2+P3");
}

/// Four clamps on one wire, which carries 50 W.
class FourClamps : public Sandbox {
 protected:
  /// Stores a calibration of these channels in which all four followed the load, without running one.
  void calibrate(const std::string& channel) {
    const Json campaign = measure({"--channel", channel}).at("campaign");
    std::vector<ChannelFit> fits;
    for (const char* key : {"P1", "P2", "P3", "P4"}) {
      fits.push_back({source(), key, following(20)});
    }
    Database stored(path(database), Database::Access::durable);
    save_fits(stored, campaign, fits, std::vector{Instant(1s), Instant(2s)});
  }

  [[nodiscard]] Json measure(Words options = {}) const {
    options.insert(options.begin(),
                   {"measure", "--source", source(), "--runs", "1", "--at-least", "200ms", "true"});
    return json_of(options);
  }

  FakePort port{path("meter")};
  std::jthread meter =
      send_every(port, 50ms, [](int count) { return fmt::format("MSG:{},P1:50,P2:50,P3:50,P4:50", count); });
};

TEST_F(FourClamps, ACommandIsMeasuredOnTheChannelsThatCalibrationSettledOn) {
  calibrate("P1");
  const Json results = measure();
  EXPECT_EQ(results["channel"], "P1");
  EXPECT_EQ(row_of(results["profile"], "idle")["watts"], 50);
  calibrate("P2+P3");
  EXPECT_EQ(measure()["channel"], "P2+P3");
}

TEST_F(FourClamps, AMarkTakesTheCalibratedChannelAndItsTiming) {
  calibrate("P2");
  const auto recorder = start({"record", "--source", source()});
  ASSERT_TRUE(await_rows("frames JOIN recordings USING (recording_id) WHERE ended_ns IS NULL", 20));
  ASSERT_EQ(run({"mark", "compiling"}).status, 0);
  ASSERT_TRUE(await_rows("frames", number("SELECT count(*) FROM frames") + 40));
  ASSERT_EQ(run({"mark", "--end"}).status, 0);
  const Json results = json_of({"results"});
  EXPECT_EQ(results["channel"], "P2");
  EXPECT_EQ(results["meter"]["timing_from"], "fitted");
  EXPECT_EQ(results["meter"]["lag_s"], 0.03);
  EXPECT_THAT(warning_codes(results), Not(testing::Contains("timing_assumed")));
}

using FourClampsAlone = Sandbox;

TEST_F(FourClampsAlone, ChannelsThatAllFollowTheMachineAreNotSummedUnasked) {
  const auto meter =
      start_meter(fmt::format("period = '200ms'\nwatch = {}\n[channel.P1]\n[channel.P2]", getpid()));
  expect_refusal({"calibrate", "--source", source(), "--for", "8s"},
                 {"all follow this machine", "--channel P1+P2"});
}

}  // namespace
}  // namespace wattbench::test
