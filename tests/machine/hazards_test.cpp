// What stops the loads, and which devices the check leaves alone. The /sys is simulated.
#include <fmt/core.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <array>

#include "machine/hazards.hpp"
#include "tests/support/meters/fake_port.hpp"
#include "tests/support/meters/fake_sysfs.hpp"

namespace wattbench::test {
namespace {

class HazardRules : public FakeSysfs {
 protected:
  [[nodiscard]] Outcome run_campaign() const {
    const FakePort port(path("meter"));
    const auto meter =
        send_every(port, 50ms, [](int count) { return fmt::format("MSG:{},P1:{}", count, 60 + count % 2); });
    return run({"run", "--source", source(), "--loads", "cpu@2%", "--no-awake", "--no-calibrate",
                "--no-repeat", "--blocks", "1", "--phase", "500ms"});
  }

  void set_battery(const std::string& name, const std::string& status, int percent, int full_wh) const {
    set("power_supply/" + name, {{"type", "Battery"},
                                 {"status", status},
                                 {"capacity", std::to_string(percent)},
                                 {"energy_full", std::to_string(full_wh * 1'000'000)}});
  }
};

TEST_F(HazardRules, ACampaignReadsNoTemperatureOfACardThatSleepsOrIsWaitingTo) {
  const FileDescriptor openings(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  for (const auto& [chip, status] : {std::pair{"hwmon0", "suspended"}, {"hwmon1", "active"}}) {
    set(std::string("hwmon/") + chip, {{"name", "amdgpu"},
                                       {"temp1_input", "40000"},
                                       {"temp1_crit", "100000"},
                                       {"device/power/runtime_status", status},
                                       {"device/power/control", "auto"},
                                       {"device/power/autosuspend_delay_ms", "5000"}});
    ASSERT_GE(
        inotify_add_watch(openings.get(), (path("sys/class/hwmon") / chip / "temp1_input").c_str(), IN_OPEN),
        0);
  }
  EXPECT_EQ(run_campaign().status, 0);
  std::array<char, 4096> events{};
  EXPECT_EQ(read(openings.get(), events.data(), events.size()), -1);
}

TEST_F(HazardRules, ACardThatNeverSleepsIsStillWatched) {
  set("hwmon/hwmon0", {{"name", "amdgpu"},
                       {"temp1_input", "40000"},
                       {"temp1_crit", "100000"},
                       {"device/power/runtime_status", "active"},
                       {"device/power/control", "on"},
                       {"device/power/autosuspend_delay_ms", "5000"}});
  HazardCheck check(path("sys"));
  EXPECT_EQ(check.find(), std::nullopt);
  set("hwmon/hwmon0", {{"temp1_input", "96000"}});
  EXPECT_THAT(check.find(), testing::Optional(HasSubstr("amdgpu is 96 C")));
}

TEST_F(HazardRules, AnUnconnectedThermistorStopsNothingUnlessItRises) {
  set("hwmon/hwmon0", {{"name", "nct6798"}, {"temp4_input", "95000"}, {"temp4_crit", "100000"}});
  const Outcome campaign = run_campaign();
  EXPECT_EQ(campaign.status, 0) << campaign.err;

  HazardCheck check(path("sys"));
  EXPECT_EQ(check.find(), std::nullopt);
  set("hwmon/hwmon0", {{"temp4_input", "97000"}});
  EXPECT_EQ(check.find(), std::nullopt);
  set("hwmon/hwmon0", {{"temp4_input", "100000"}});
  EXPECT_THAT(check.find(), testing::Optional(HasSubstr("nct6798 is 100 C")));
}

TEST_F(HazardRules, TwoBatteriesAreJudgedByTheirJointCharge) {
  set_battery("BAT0", "Not charging", 90, 24);
  set_battery("BAT1", "Discharging", 7, 72);
  const Outcome campaign = run_campaign();
  EXPECT_EQ(campaign.status, 0) << campaign.err;

  set_battery("BAT0", "Not charging", 35, 24);
  EXPECT_EQ(find_hazard(path("sys")), "the batteries are down to 14 %");
}

}  // namespace
}  // namespace wattbench::test
