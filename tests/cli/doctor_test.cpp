#include <csignal>

#include "base/text/text.hpp"
#include "tests/support/meters/fake_board.hpp"
#include "tests/support/meters/fake_sysfs.hpp"

namespace wattbench::test {
namespace {

class Doctor : public FakeSysfs {
 protected:
  /// No port of this machine's is opened.
  [[nodiscard]] Json examine() const { return json_of({"doctor", "--source", source()}); }

  static std::string remedy_for(const Json& report, const std::string& text) {
    for (const Json& finding : report.at("findings")) {
      if (finding.at("what").get<std::string>().find(text) != std::string::npos) {
        return finding.at("remedy");
      }
    }
    return "no finding says " + text + " in " + report.dump(1);
  }
};

using DoctorAlone = Doctor;

TEST_F(Doctor, NamesWhatWouldSpoilAMeasurementWithItsRemedy) {
  set("power_supply/BAT0", {{"type", "Battery"}, {"status", "Charging"}, {"power_now", "9000000"}});
  set("backlight/panel", {{"brightness", "400"}, {"bl_power", "0"}});
  write("sys/module/kernel/parameters/consoleblank", "600\n");
  set("powercap/intel-rapl:0", {{"name", "package-0"}, {"energy_uj", "0"}});
  const FakePort port(path("meter"));
  const auto holder = launch("sh", {"-c", "exec sleep 60 <meter"});
  const auto busy = launch("timeout", {"20", "sha1sum", "/dev/zero"});
  const Json report = examine();
  busy->signal(SIGTERM);
  EXPECT_THAT(remedy_for(report, "in use by sleep"), HasSubstr("stop that program"));
  EXPECT_THAT(remedy_for(report, "the machine is busy"), HasSubstr("close them"));
  EXPECT_THAT(remedy_for(report, "BAT0 is charging"), HasSubstr("wait until it is full"));
  EXPECT_THAT(remedy_for(report, "will time out after 10 min"), HasSubstr("switch the screen off"));
  EXPECT_THAT(remedy_for(report, "counters stand still"), HasSubstr("wall meter"));
  EXPECT_EQ(remedy_for(report, "for disk loads"), "");
  EXPECT_EQ(remedy_for(report, "gpu:0 is"), "");
  EXPECT_EQ(report["command"], "wattbench demo");
}

TEST_F(Doctor, AMissingToolIsLeftOutOfTheCommandAndNoBoardIsWrittenTo) {
  const FakeBoard board(path("meter"), {.saved_period = 700ms, .baud = 38'400});
  std::filesystem::create_directory(path("bin"));
  std::filesystem::create_symlink(find_program("stress-ng", ""), path("bin/stress-ng"));
  environment.push_back("PATH=" + path("bin").string());
  const Json report = examine();
  EXPECT_EQ(remedy_for(report, "emonTx5 or emonPi2, 38400 baud): P1 64 W"), "");
  EXPECT_EQ(remedy_for(report, "fio is missing"), "sudo apt install fio");
  EXPECT_EQ(report["command"], "wattbench run --source " + source() + " --channel P1 --loads cpu,memory");
  EXPECT_EQ(board.received(), "");
}

TEST_F(DoctorAlone, WithoutAWallMeterItsLastLineIsACampaignThatWorks) {
  const auto counters = run_counters({{"intel-rapl:0", "package-0", 20, 1'000'000'000}});
  const Outcome report = run({"doctor", "--source", source()});
  Words command = split(split(trim(report.out), '\n').back(), ' ');
  ASSERT_EQ(join(command, " "), "wattbench run --source rapl: --loads cpu,memory");
  command.erase(command.begin());
  command.insert(command.end(), {"--blocks", "1", "--phase", "1s", "--no-awake"});
  EXPECT_NEAR(row_of(json_of(command)["profile"], "idle")["watts"], 20, 3);
}

}  // namespace
}  // namespace wattbench::test
