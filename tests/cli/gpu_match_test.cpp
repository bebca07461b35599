// A GPU's sensor is matched to an OpenCL device by PCI address. PoCL's devices play the cards, and NVML is
// simulated.
#include <fmt/core.h>

#include "tests/support/fake_port.hpp"
#include "tests/support/fake_sysfs.hpp"

namespace wattbench::test {
namespace {

/// OpenCL device 0 is an Intel GPU. Device 1 is the only card that NVML lists, at an address that a virtual
/// machine would give it.
class GpuMatch : public FakeSysfs {
 protected:
  GpuMatch() {
    environment.insert(environment.end(),
                       {"LD_LIBRARY_PATH=" FAKE_NVML_FOLDER, "OPENCL_LAYERS=" FAULTY_LAYER,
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
