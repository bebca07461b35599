#include "base/os/identity.hpp"
#include "tests/support/service_rig.hpp"
#include "tests/support/stored_rig.hpp"

namespace wattbench::test {
namespace {

class Retention : public ServiceTest {
 protected:
  /// A boot of this host, with ten reports at its start and ten at its end, which by its date was `age` ago.
  void record_boot(const std::string& boot_id, Nanoseconds length, Nanoseconds age) const {
    const Nanoseconds end_utc = std::chrono::system_clock::now().time_since_epoch() - age;
    StoredRig rig(path(database), {this_clock().host, boot_id}, end_utc - length - 100s);
    rig.record(1s);
    rig.now += length;
    rig.record(1s);
    rig.log({0, RecordingEnded{rig.now}});
  }

  [[nodiscard]] double reports_of(const std::string& boot_id) const {
    return number(
        "SELECT count(*) FROM frames JOIN recordings USING (recording_id) JOIN clocks USING (clock_id) "
        "WHERE boot_id = '" +
        boot_id + "'");
  }

  /// Longer than this machine has been up, whose time counts toward the age of earlier boots.
  const Nanoseconds retention = BootClock::now().time_since_epoch() + 30 * 24h;
  const std::string setting = "retention = '" + std::to_string(retention / 1s) + "s'";
};

TEST_F(Retention, ADateFarAheadPrunesOnlyWhatIsOldByTheHostsOwnRunningTime) {
  // Today's date is 40 days past the retention of all these, but the host has hardly run since the last.
  const Nanoseconds ahead = retention + 40 * 24h;
  record_boot("first", 1h, ahead + retention + 3h);
  record_boot("long", retention + 1h, ahead + 1h);
  record_boot("last", 1h, ahead);
  start_service(setting);
  ASSERT_TRUE(eventually([&] { return reports_of("first") == 0; }));
  EXPECT_EQ(reports_of("long"), 10);
  ASSERT_EQ(reports_of("last"), 20);
  EXPECT_TRUE(service->has_said("Pruned 30 meter reports older than"));
}

}  // namespace
}  // namespace wattbench::test
