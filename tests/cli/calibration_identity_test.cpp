// A calibration belongs to a meter, whatever URL reaches it. The USB devices in /sys are simulated.
#include <fmt/core.h>

#include <filesystem>
#include <optional>
#include <thread>

#include "tests/support/meters/fake_port.hpp"
#include "tests/support/meters/fake_sysfs.hpp"

namespace wattbench::test {
namespace {

/// A board that prints 50 W on P1, for a true 60 W.
class CalibrationIdentity : public FakeSysfs {
 protected:
  /// Puts a new board behind a port's name, in place of any board that was plugged in.
  void plug(const std::string& name, const std::string& usb_socket, const std::string& usb_serial,
            const std::string& other_keys = "") {
    sender_ = {};
    std::filesystem::remove(path("meter"));
    port_.emplace(path("new"));
    const std::string adapter = "sys/devices/usb1/" + usb_socket;
    const std::string interface = fmt::format("{}/{}:1.0", adapter, usb_socket);
    write(adapter + "/serial", usb_serial + "\n");
    write(interface + "/bInterfaceNumber", "00\n");
    const auto tty = path("sys/class/tty") / std::filesystem::canonical(path("new")).filename();
    std::filesystem::remove_all(tty);
    std::filesystem::create_directories(tty);
    std::filesystem::create_directory_symlink(path(interface), tty / "device");
    std::filesystem::rename(path("new"), path(name));
    sender_ = send_every(
        *port_, 50ms, [other_keys](int count) { return fmt::format("MSG:{},P1:50{}", count, other_keys); });
  }

  void calibrate() const {
    ASSERT_EQ(
        json_of({"calibrate", "--source", source(), "--reference", "60W", "--for", "1s"})["meter"]["gain"],
        1.2);
  }

  [[nodiscard]] double idle_w(const std::string& url) const {
    const Json results = json_of({"measure", "--source", url, "--runs", "1", "--at-least", "200ms", "true"});
    return number(fmt::format("SELECT watts FROM profile WHERE condition = 'idle' AND campaign = {}",
                              results.at("campaign").dump()));
  }

 private:
  std::optional<FakePort> port_;
  std::jthread sender_;
};

TEST_F(CalibrationIdentity, ItSurvivesOtherOptionsAnotherSocketAndAnotherNameForTheChannel) {
  plug("meter", "1-1", "A50285BI");
  calibrate();
  EXPECT_NEAR(idle_w(source() + "?baud=115200"), 60, 1e-6);
  plug("moved", "1-2", "A50285BI");
  EXPECT_NEAR(idle_w("serial:" + path("moved").string() + "?P1.name=server"), 60, 1e-6);
}

TEST_F(CalibrationIdentity, ItDoesNotPassToAnotherBoardAndStaysWithItsCampaigns) {
  plug("meter", "1-1", "A50285BI");
  calibrate();
  ASSERT_NEAR(idle_w(source()), 60, 1e-6);
  plug("meter", "1-1", "B7003KQZ");
  EXPECT_NEAR(idle_w(source()), 50, 1e-6);
  EXPECT_NEAR(row_of(json_of({"results", "2"})["profile"], "idle")["watts"], 60, 1e-6);
}

TEST_F(CalibrationIdentity, WithAFactorysSerialNumberItGoesBySocketAndKindOfBoard) {
  plug("meter", "1-1", "0001");
  calibrate();
  EXPECT_NEAR(idle_w(source() + "?baud=115200"), 60, 1e-6);
  plug("meter", "1-2", "0001");
  EXPECT_NEAR(idle_w(source()), 50, 1e-6);
  plug("meter", "1-1", "0001", ",Vrms:230.00,pulse:0");
  EXPECT_NEAR(idle_w(source()), 50, 1e-6);
}

TEST_F(CalibrationIdentity, AScaleIsDroppedWhenTheWiringIsSaidToHaveChanged) {
  plug("meter", "1-1", "A50285BI");
  calibrate();
  EXPECT_NEAR(idle_w(source() + "?P1.turns=2"), 25, 1e-6);
}

TEST_F(CalibrationIdentity, MarkedStretchesAreOnTheCalibratedScale) {
  plug("meter", "1-1", "A50285BI");
  calibrate();
  const auto recorder = start({"record", "--source", source()});
  ASSERT_TRUE(await_rows("recordings WHERE ended_ns IS NULL"));
  ASSERT_EQ(run({"mark", "compiling"}).status, 0);
  ASSERT_TRUE(await_rows("frames", number("SELECT count(*) FROM frames") + 40));
  ASSERT_EQ(recorder->interrupt().status, 0);
  EXPECT_NEAR(row_of(json_of({"results"})["profile"], "compiling")["watts"], 60, 1e-6);
}

TEST_F(CalibrationIdentity, AnotherBoardContinuesNeitherARecordingNorACampaign) {
  plug("meter", "1-1", "A50285BI");
  json_of({"run", "--source", source(), "--loads", "cpu@2%", "--no-awake", "--no-calibrate", "--no-repeat",
           "--phase", "500ms", "--blocks", "1"});
  const auto recorder = start({"record", "--source", source()});
  ASSERT_TRUE(await_rows("frames JOIN recordings USING (recording_id) WHERE ended_ns IS NULL"));
  plug("meter", "1-1", "B7003KQZ");
  EXPECT_TRUE(recorder->has_said("another USB device"));
  recorder->interrupt();
  expect_refusal({"resume", "1", "--blocks", "1"}, {"another meter"});
}

}  // namespace
}  // namespace wattbench::test
