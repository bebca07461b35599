#include <SQLiteCpp/SQLiteCpp.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <csignal>
#include <fstream>

#include "base/net/sockets.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "machine/unattended.hpp"
#include "tests/support/service/fault_shim.hpp"
#include "tests/support/service_rig.hpp"
#include "tests/support/warnings.hpp"

namespace wattbench::test {
namespace {

bool has_warning(const Json& status) { return !status["warnings"].empty(); }

class Faults : public ServiceTest {
 protected:
  /// Returns the clocks' controls, which stay mapped until the test's process ends.
  ClockFaults& start_with_shim() {
    std::filesystem::create_directory(path("drive"));
    const FileDescriptor file(
        open(write("clocks", std::string(sizeof(ClockFaults), '\0')).c_str(), O_RDWR | O_CLOEXEC));
    start_service("", {"env", "LD_PRELOAD=" FAULT_SHIM, "FAULT_SHIM_FOLDER=" + folder.string()});
    start_sending();
    return *static_cast<ClockFaults*>(
        mmap(nullptr, sizeof(ClockFaults), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0));
  }

  /// Returns early in a phase of the campaign's second block.
  void run_into_second_block() {
    call("POST /v1/campaigns", short_plan(2, "2s"));
    ASSERT_TRUE(await_rows("phases WHERE block = 2 AND condition != 'idle'"));
    ASSERT_TRUE(await_frames(8));
  }

  [[nodiscard]] Json finished_results() const {
    EXPECT_TRUE(await_rows("campaigns WHERE status NOT IN ('queued', 'running')"));
    const Json results = json_of({"results"});
    EXPECT_EQ(results["status"], "done") << results["reason"];
    EXPECT_EQ(results["blocks"], 2);
    return results;
  }

  [[nodiscard]] double missing_lines() const {
    return number("SELECT max(value) - min(value) + 1 - count(*) FROM readings WHERE channel = 'MSG'");
  }
};

TEST_F(Faults, APowerCutKeepsEveryFinishedPhaseAndNoSyncFallsInsideOne) {
  start_with_shim();
  call("POST /v1/campaigns", short_plan(3, "1s"));
  ASSERT_TRUE(await_rows("phases WHERE block = 2 AND status = 'done'"));
  ASSERT_TRUE(await_rows("phases WHERE status = 'running'"));
  // A request in the middle of a phase must not wait for the drive either.
  ASSERT_TRUE(await_frames(8));
  call("POST /v1/campaigns/" + call("POST /v1/campaigns", short_plan(1))["campaign"].dump() + "/stop");
  ASSERT_TRUE(await_rows("phases WHERE block = 3 AND status = 'done'"));
  ASSERT_TRUE(await_frames(2));
  service.reset();

  const Json finished = rows("SELECT phase_id, start_s, end_s FROM phases WHERE status = 'done'");
  const Words syncs = split(trim(read_text(path("syncs")).value()), '\n');
  EXPECT_GE(syncs.size(), finished.size());
  for (const std::string& time_s : syncs) {
    EXPECT_EQ(
        number(fmt::format(
            "SELECT count(*) FROM phases WHERE status = 'done' AND {} BETWEEN start_s AND end_s", time_s)),
        0);
  }

  std::filesystem::remove(path("drive/" + database + "-journal"));
  database = "drive/" + database;
  start_service();
  EXPECT_EQ(rows("PRAGMA integrity_check")[0][0], "ok");
  EXPECT_EQ(rows("SELECT phase_id, start_s, end_s FROM phases WHERE status = 'done'"), finished);
  const Json resumed = json_of({"resume", "1"});
  EXPECT_EQ(row_of(resumed["profile"], "idle")["runs"], 3);
  EXPECT_EQ(warning_of(resumed, "block_repeated")["block"], 3);
  EXPECT_EQ(number("SELECT count(*) FROM phases WHERE status = 'repeated'"), 1);
}

TEST_F(Faults, AStepOfTheWallClockIsWarnedOfAndMovesNoFigure) {
  ClockFaults& clocks = start_with_shim();
  run_into_second_block();
  clocks.stepped_s = -3600;
  EXPECT_NEAR(warning_of(finished_results(), "clock_stepped").at("step_s"), -3600, 1);
  // stress-ng times itself by the wall clock, so its phase may have had to run again.
  EXPECT_EQ(number("SELECT count(*) FROM phases WHERE status = 'done' AND abs(end_s - start_s - 2) < 1"), 4);
  EXPECT_NEAR(number(R"(SELECT max(abs(watts - (SELECT sum(r.value * weight_s) / sum(weight_s)
                          FROM readings r JOIN weighted_readings USING (channel, arrived_s)
                          WHERE channel = 'P1' AND r.start_s >= p.start_s AND r.end_s <= p.end_s)))
                        FROM phase_power JOIN phases p USING (phase_id))"),
              0, 1e-9);
  EXPECT_TRUE(
      await_rows("readings WHERE arrived_s < (SELECT min(start_s) FROM phases WHERE block = 1) - 3000"));
}

TEST_F(Faults, ASuspendIsAGapAndItsPhaseRunsAgain) {
  ClockFaults& clocks = start_with_shim();
  run_into_second_block();
  clocks.suspended_s = 600;
  EXPECT_THAT(warning_of(finished_results(), "phase_failed").value("reason", ""), HasSubstr("suspended"));
  EXPECT_NEAR(number("SELECT end_s - start_s FROM gaps WHERE reason LIKE '%suspended%'"), 600, 5);
  EXPECT_EQ(number("SELECT count(*) FROM phases WHERE status = 'done' AND end_s - start_s > 100"), 0);
}

TEST_F(Faults, AnUnpluggedMeterIsAGapThatACampaignWaitsOut) {
  start_service();
  start_sending();
  run_into_second_block();
  meter = {};
  port.unplug();
  ASSERT_TRUE(await_rows("phases WHERE status = 'failed'"));
  EXPECT_THAT(run({"status"}).out, HasSubstr("unplugged"));
  port.plug();
  start_sending();
  EXPECT_THAT(warning_of(finished_results(), "phase_failed").value("reason", ""), HasSubstr("unplugged"));
  EXPECT_EQ(number("SELECT count(*) FROM gaps WHERE reason LIKE '%unplugged%' AND end_s > start_s"), 1);
}

TEST_F(Faults, ALockedDatabaseIsAWarningAndLosesNothing) {
  start_service();
  start_sending();
  run_into_second_block();
  {
    SQLite::Database other(path(database).string(), SQLite::OPEN_READWRITE, 10'000);
    other.exec("BEGIN EXCLUSIVE");
    ASSERT_TRUE(await_status(has_warning));
    EXPECT_THAT(run({"status"}).err, HasSubstr("locked"));
    ASSERT_TRUE(await_frames(20));
  }
  EXPECT_EQ(finished_results()["profile"].size(), 2);
  EXPECT_FALSE(has_warning(call("GET /v1/status")));
  EXPECT_EQ(missing_lines(), 0);
}

class LongLock : public Faults {
 protected:
  /// Sends 1,001 frames of 250 values while the database is locked. Memory holds 800 of them.
  void outlast_the_buffer() {
    start_service();
    ASSERT_TRUE(port.await_reader());
    ASSERT_TRUE(await_rows("recordings"));
    SQLite::Database other(path(database).string(), SQLite::OPEN_READWRITE, 10'000);
    other.exec("BEGIN EXCLUSIVE");
    send(1);
    ASSERT_TRUE(await_status(has_warning));
    send(1000);
    ASSERT_TRUE(await_status([&](const Json& status) { return status["sources"][0]["frames"] == sent_; }));
    // The service answers a mark only after it has tried to store every frame so far.
    EXPECT_THAT([this] { call("POST /v1/marks", {{"label", "late"}}); },
                testing::ThrowsMessage<std::exception>(HasSubstr("cannot be stored")));
  }

  void send(int lines) {
    std::string values;
    for (int channel = 1; channel < 250; ++channel) {
      values += fmt::format(",P{}:1", channel);
    }
    for (const int last = sent_ + lines; sent_ < last;) {
      port.send(fmt::format("MSG:{}{}\r\n", ++sent_, values));
    }
  }

 private:
  int sent_ = 0;
};

TEST_F(LongLock, ThatOutlastsTheBufferLosesNothing) {
  outlast_the_buffer();
  ASSERT_TRUE(await_status(std::not_fn(has_warning)));
  EXPECT_EQ(number("SELECT count(*) FROM frames WHERE counter = frame_id"), 1001);
  EXPECT_EQ(number("SELECT count(*) FROM samples"), 1001 * 250);
  EXPECT_EQ(number("SELECT count(*) FROM gaps WHERE reason LIKE '%locked%'"), 0);
}

TEST_F(LongLock, LeavesAGapIfNoTemporaryFileCanBeMade) {
  environment.push_back("TMPDIR=" + path("missing").string());
  outlast_the_buffer();
  ASSERT_TRUE(await_rows("gaps WHERE reason LIKE '%locked%' AND end_s > start_s"));
  EXPECT_EQ(number("SELECT count(*) FROM frames"), 800);
  send(1);
  EXPECT_TRUE(await_rows("frames WHERE counter = 1002"));
}

TEST_F(Faults, AFullDiskIsAWarningAndLosesNothing) {
  const Words small_disk{"unshare", "--map-root-user",
                         "--mount", "sh",
                         "-c",      "mount -t tmpfs -o size=8m none small && exec \"$@\"",
                         "sh"};
  std::filesystem::create_directory(path("small"));
  if (launch(small_disk.front(), {small_disk.begin() + 1, small_disk.end()})->wait().status != 0) {
    GTEST_SKIP() << "this user cannot mount a small file system";
  }
  database = "small/" + database;
  start_service("", small_disk);
  start_sending();
  ASSERT_TRUE(await_frames(5));
  call("POST /v1/marks", {{"label", "throughout"}});

  const std::string filler = fmt::format("/proc/{}/root{}", service->pid(), path("small/filler").string());
  std::ofstream(filler) << std::string(9U << 20U, 'x');
  ASSERT_TRUE(await_status(has_warning));
  EXPECT_TRUE(service->has_said("disk is full"));
  ASSERT_TRUE(await_frames(60));
  std::filesystem::remove(filler);
  ASSERT_TRUE(await_status(std::not_fn(has_warning)));

  call("DELETE /v1/marks");
  write(database = "copy.db", client.call("GET /v1/campaigns/1/snapshot"));
  EXPECT_GT(number("SELECT readings_used FROM phase_power"), 30);
  EXPECT_EQ(missing_lines(), 0);
}

TEST_F(Faults, SlowClientsAreDroppedAndHoldNothingUp) {
  start_service();
  start_sending(2ms);
  const FileDescriptor never_reads = connect_to(path("socket"));
  const FileDescriptor never_finishes = connect_to(path("socket"));
  const std::string request = "GET /v1/readings HTTP/1.1\r\n\r\n";
  send(never_reads.get(), request.data(), request.size(), 0);
  send(never_finishes.get(), request.data(), 9, 0);
  EXPECT_TRUE(await_frames(500));
  EXPECT_TRUE(service->has_said("read nothing"));
  std::array<char, 13> status{};
  recv(never_finishes.get(), status.data(), status.size() - 1, MSG_WAITALL);
  EXPECT_STREQ(status.data(), "HTTP/1.1 408");
  EXPECT_EQ(missing_lines(), 0);
}

TEST_F(Faults, HeatStopsTheLoadsAndKeepsTheFinishedBlocks) {
  environment.push_back("WATTBENCH_SYSFS=" + path("sys").string());
  write("sys/class/hwmon/hwmon0/name", "coretemp\n");
  write("sys/class/hwmon/hwmon0/temp2_crit", "100000\n");
  write("sys/class/hwmon/hwmon0/temp2_input", "70000\n");
  start_service();
  start_sending();
  call("POST /v1/campaigns", short_plan(1000));
  ASSERT_TRUE(await_rows("phases WHERE block = 2"));
  write("sys/class/hwmon/hwmon0/temp2_input", "96000\n");
  ASSERT_TRUE(await_rows("campaigns WHERE status = 'stopped' AND reason LIKE '%coretemp is 96 C%'"));
  EXPECT_TRUE(descendants(service->pid(), "").empty());
  EXPECT_GE(json_of({"results"})["blocks"], 1);
  EXPECT_THAT(run({"resume"}).err, HasSubstr("no load is started"));
}

using Hazards = Sandbox;

TEST_F(Hazards, AreACriticalTripPointOrALowBatteryThatIsInUse) {
  for (const auto& [file, text] :
       std::map<std::string, std::string>{{"thermal/zone0/type", "acpitz"},
                                          {"thermal/zone0/temp", "90000"},
                                          {"thermal/zone0/trip_point_0_type", "passive"},
                                          {"thermal/zone0/trip_point_0_temp", "80000"},
                                          {"thermal/zone0/trip_point_1_type", "critical"},
                                          {"thermal/zone0/trip_point_1_temp", "105000"},
                                          {"hwmon/h0/temp1_crit", "0"},
                                          {"hwmon/h0/temp1_input", "40000"},
                                          {"power_supply/BAT0/type", "Battery"},
                                          {"power_supply/BAT0/status", "Charging"},
                                          {"power_supply/BAT0/capacity", "9"},
                                          {"power_supply/mouse/type", "Battery"},
                                          {"power_supply/mouse/scope", "Device"},
                                          {"power_supply/mouse/status", "Discharging"},
                                          {"power_supply/mouse/capacity", "1"}}) {
    write("class/" + file, text + "\n");
  }
  EXPECT_EQ(find_hazard(folder), std::nullopt);
  write("class/power_supply/BAT0/status", "Discharging\n");
  EXPECT_EQ(find_hazard(folder), "the battery is down to 9 %");
  write("class/thermal/zone0/temp", "101000\n");
  EXPECT_THAT(find_hazard(folder), testing::Optional(HasSubstr("acpitz is 101 C")));
}

}  // namespace
}  // namespace wattbench::test
