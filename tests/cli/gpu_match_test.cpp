// A GPU's sensor is matched to an OpenCL device by PCI address. PoCL's devices play the cards, and NVML is
// simulated.
#include <fmt/core.h>

#include "tests/support/meters/fake_port.hpp"
#include "tests/support/meters/fake_sysfs.hpp"

namespace wattbench::test {
namespace {

/// OpenCL device 0 is an Intel GPU. Device 1 is the only card that NVML lists, at an address that a virtual
/// machine would give it.
class GpuMatch : public FakeSysfs {
 protected:
  GpuMatch() {
    environment.insert(
        environment.end(),
        {std::string("LD_LIBRARY_PATH=") + FAKE_NVML_FOLDER, std::string("OPENCL_LAYERS=") + FAULTY_LAYER,
         "POCL_DEVICES=pthread pthread", "FAULT_CARD_0=khronos 0000:00:02.0",
         "FAULT_CARD_1=nvidia 0001:00:1e.0", "FAKE_NVML_CARDS=0001:00:1e.0"});
  }

  /// With a port that is in use, so that none of this machine's is opened.
  [[nodiscard]] Json doctor() const {
    const FakePort port(path("meter"));
    const auto holder = launch("sh", {"-c", "exec sleep 60 <meter"});
    return json_of({"doctor", "--source", source()});
  }
};

TEST_F(GpuMatch, EachVendorsQueryGivesTheAddressThatTheKernelWouldWrite) {
  environment.insert(environment.end(),
                     {"POCL_DEVICES=pthread pthread pthread", "FAULT_CARD_2=amd 0000:c3:00.0"});
  const Json devices = launch("wattbench-load", {"devices", "--json"})->wait().json().at("devices");
  ASSERT_EQ(devices.size(), 3);
  EXPECT_EQ(devices[0].at("pci_address"), "0000:00:02.0");
  EXPECT_EQ(devices[1].at("pci_address"), "0001:00:1e.0");
  EXPECT_EQ(devices[2].at("pci_address"), "0000:c3:00.0");
}

TEST_F(GpuMatch, OnlyTheCardAtTheSensorsAddressGetsItsJoules) {
  const Json results =
      json_of({"npb", "is", "--class", "S", "--on", "opencl:0,opencl:1", "--variant", "cpu", "--source",
               "nvml:0", "--channel", "instant_w", "--runs", "1", "--at-least", "300ms"});
  EXPECT_TRUE(results.at("runs").at(0).at("joules").is_null());
  EXPECT_NEAR(results.at("runs").at(1).at("watts"), 77.5, 0.01);
  EXPECT_EQ(json_of({"results"}).at("runs"), results.at("runs"));
}

TEST_F(GpuMatch, AGpuThatRanAloneGetsNoneOfAnotherCardsWatts) {
  const Json results =
      json_of({"npb", "is", "--class", "S", "--on", "opencl:0", "--variant", "cpu", "--source", "nvml:0",
               "--channel", "instant_w", "--runs", "1", "--at-least", "300ms"});
  EXPECT_EQ(results.at("runs").at(0).at("verified"), true);
  EXPECT_TRUE(results.at("runs").at(0).at("joules").is_null());
}

TEST_F(GpuMatch, DoctorPairsASensorWithItsOwnCardAndACampaignRefusesAnother) {
  EXPECT_EQ(doctor().at("command"), "wattbench run --source nvml:0 --loads gpu.compute:1,gpu.memory:1");
  expect_refusal({"run", "--source", "nvml:0001:00:1e.0", "--loads", "gpu.compute", "--blocks", "1"},
                 {"measures OpenCL device 1", "--loads gpu.compute:1"});
}

TEST_F(GpuMatch, CalibrationLoadsTheSensorsOwnCard) {
  const auto calibration = start({"calibrate", "--source", "nvml:0"});
  EXPECT_TRUE(calibration->has_said("Calibrating: gpu.compute:"));
  EXPECT_THAT(calibration->interrupt().err, HasSubstr("Calibrating: gpu.compute:1@max"));
}

TEST_F(GpuMatch, DoctorRecordsNoCardThatMaySleepBesideAWallMeter) {
  const FakePort port(path("meter"));
  const auto meter = send_every(port, 50ms, [](int count) { return fmt::format("MSG:{},P1:60", count); });
  const auto command = [&] {
    return json_of({"doctor", "--source", source()}).at("command").get<std::string>();
  };
  write("sys/bus/pci/devices/0001:00:1e.0/class", "0x030200\n");
  write("sys/bus/pci/devices/0001:00:1e.0/power/control", "on\n");
  EXPECT_THAT(command(), HasSubstr("--source nvml:0"));
  write("sys/bus/pci/devices/0001:00:1e.0/power/control", "auto\n");
  EXPECT_THAT(command(), Not(HasSubstr("nvml")));
}

TEST_F(GpuMatch, ThrottlingIsThatOfTheMeasuredCardAlone) {
  environment.emplace_back("FAKE_NVML_CARDS=0001:00:1e.0,0000:05:00.0 throttled");
  for (const auto& [url, throttled] : {std::pair{"nvml:0", 0}, {"nvml:1", 1}}) {
    const Json results = json_of(
        {"measure", "--source", url, "--channel", "instant_w", "--runs", "1", "--at-least", "200ms", "true"});
    EXPECT_EQ(number(fmt::format(
                  "SELECT max(value) FROM phase_surroundings JOIN phase_records USING (phase_id) WHERE "
                  "metric = 'throttled' AND campaign_id = {}",
                  results.at("campaign").dump())),
              throttled);
  }
}

TEST_F(GpuMatch, ACardThatNvmlDeniesLeavesTheOthersListed) {
  environment.emplace_back("FAKE_NVML_CARDS=0000:05:00.0 denied,0001:00:1e.0");
  const std::string findings = doctor().at("findings").dump();
  EXPECT_THAT(findings, HasSubstr("nvml:0: NVML cannot open card 0"));
  EXPECT_THAT(findings, HasSubstr("nvml:1 (Simulated card): average_w"));
}

}  // namespace
}  // namespace wattbench::test
