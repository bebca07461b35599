#include <fmt/core.h>
#include <grp.h>
#include <unistd.h>

#include "tests/support/sandbox.hpp"

namespace wattbench::test {
namespace {

class BadInput : public Sandbox {
 protected:
  /// No load may have started, so no campaign may exist.
  void expect_run_refused(const Words& options, const Words& texts) const {
    Words line{"run", "--source", source()};
    line.insert(line.end(), options.begin(), options.end());
    expect_refusal(line, texts);
    EXPECT_TRUE(!std::filesystem::exists(path(database)) || number("SELECT count(*) FROM campaigns") == 0);
  }
};

TEST_F(BadInput, Usage) {
  expect_refusal({}, {"Usage"});
  expect_refusal({"run", "--blcoks", "3"}, {"wattbench: ", "--blcoks", "Did you mean --blocks?"});
  expect_refusal({"map", "evaluate", "--device=a"}, {"Did you mean --devices?"});
  expect_refusal({"reslts"}, {"Did you mean results?"});
  expect_refusal({"map", "rank", "--nonesuch"}, {"See `wattbench map rank --help`"});
  expect_refusal({"run", "--blocks"}, {"wattbench: ", "--blocks"});
  expect_run_refused({"--blocks", "0"}, {"--blocks"});
  expect_run_refused({"--phase", "10"}, {"--phase", "unit"});
  expect_run_refused({"--blocks", "60000", "--loads", "cpu"}, {"100,000"});
  EXPECT_THAT(run({"run", "--help"}).out, HasSubstr("Example"));
}

TEST_F(BadInput, AWordInSquareBracketsStaysWhole) {
  EXPECT_THAT(run({"merge", "[a, b]", "--db", "lab.db"}).err, HasSubstr("[a, b]"));
}

TEST_F(BadInput, CombinationsInANamedPlanAreOfItsOwnLevels) {
  expect_run_refused({"standard", "--loads", "cpu,memory", "--combinations", "cpu+memory"}, {"cpu+memory"});
  expect_run_refused({"standard", "--loads", "cpu@10%,memory@10%", "--combinations", "cpu@10%+memory@10%"},
                     {"sets the levels itself"});
  // The plan is accepted, so the next fault is named.
  expect_run_refused({"standard", "--loads", "cpu,memory", "--combinations", "cpu@50%+memory@25%"},
                     {"there is no port"});
}

TEST_F(BadInput, TwoDisksOrPeersNeedNames) {
  expect_run_refused({"--disk", ".", "--disk", ".."}, {"NAME="});
  expect_run_refused({"--peer", "a=127.0.0.1", "--peer", "a=127.0.0.2"}, {"NAME="});
}

TEST_F(BadInput, Sources) {
  expect_refusal({"run", "--loads", "cpu"}, {"no source", "This machine offers"});
  expect_run_refused({"--loads", "cpu"}, {"there is no port"});
  expect_refusal({"record", "--source", "/dev/ttyUSB0"}, {"serial:/dev/ttyUSB0"});
  expect_refusal({"record", "--source", "serial:/dev/null"}, {"as a serial port"});
  expect_refusal({"record", "--source", "serial:/dev/null?speed=9600"}, {"baud"});
  expect_refusal({"record", "--source", "mqtt://127.0.0.1"}, {"emon/NODE"});
  EXPECT_FALSE(std::filesystem::exists(path(database)));
}

TEST_F(BadInput, ADeniedPortNamesTheGroup) {
  std::filesystem::permissions(write("meter", ""), std::filesystem::perms::none);
  const Outcome outcome = run_without_privilege({"watch", "--source", source()});
  EXPECT_EQ(outcome.status, 2);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread asks
  const group* owner = getgid() == 0 ? nullptr : getgrgid(getgid());
  EXPECT_THAT(outcome.err,
              HasSubstr(fmt::format("usermod -aG {} ", owner != nullptr ? owner->gr_name : "dialout")));
}

TEST_F(BadInput, ChannelsAndTiming) {
  const auto meter = start_meter("period = '200ms'");
  expect_run_refused({"--loads", "cpu", "--no-calibrate"}, {"--channel", "P1, P2, P3"});
  expect_run_refused({"--loads", "cpu", "--channel", "P9"}, {"P9", "P1, P2"});
  expect_run_refused({"--loads", "cpu", "--channel", "P1", "--phase", "300ms"}, {"too short", "--phase 1s"});
  expect_run_refused({"--loads", "cpu", "--channel", "P2"},
                     {"stays at zero", "one insulated conductor", "ready-made line splitter",
                      "Never open a mains lead", "before closing it"});
}

TEST_F(BadInput, Loads) {
  expect_run_refused({"--loads", "cpu,dsk"}, {"dsk", "memory", "disk.write", "net.loopback", "gpu.compute"});
  expect_run_refused({"--loads", "cpu.nonesuch"}, {"matrixprod"});
  expect_run_refused({"--loads", "cpu@50"}, {"@50%"});
  expect_run_refused({"--loads", "memory@3GFLOP/s"}, {"B/s"});
  expect_run_refused({"--loads", "cpu,cpu"}, {"twice"});
  expect_run_refused({"--loads", "cpu+disk"}, {"commas"});
  expect_run_refused({"--loads", "cpu,memory", "--combinations", "cpu+disk"}, {"cpu+disk"});
  expect_run_refused({"--loads", "net"}, {"--peer", "net.loopback"});
  expect_run_refused({"--loads", "gpu:9"}, {"no OpenCL device"});
  environment.emplace_back("PATH=/nonexistent");
  expect_run_refused({"--loads", "disk"}, {"apt install fio"});
}

TEST_F(BadInput, Disks) {
  expect_run_refused({"--loads", "disk", "--disk", "/dev/shm"}, {"tmpfs"});
  expect_run_refused({"--loads", "disk", "--disk", "/dev/null"}, {"raw device"});
  expect_run_refused({"--loads", "disk:ssd", "--disk", "hdd=."}, {"ssd", "hdd"});
  expect_run_refused({"--loads", "disk.write@1GB/s", "--phase", "10s"}, {"62.7 GB", "50 GB", "--max-write"});
  // With the allowance raised, it gets as far as the meter.
  expect_run_refused({"--loads", "disk.write@1GB/s", "--phase", "10s", "--max-write", "70GB"},
                     {"there is no port"});
}

TEST_F(BadInput, PlansGiveTheLine) {
  const auto plan = [this](const std::string& text) { return Words{write("plan.toml", text)}; };
  expect_run_refused(plan("blocks = 3\r\nphase = 10s\r\n"), {"plan.toml line 2", "quotes"});
  expect_run_refused(plan("\n\nblock = 3\n"), {"plan.toml line 3", "blocks"});
  expect_run_refused(plan("blocks = 'many'\n"), {"plan.toml line 1", "whole number"});
  expect_run_refused(plan("\nloads = [\n'cpu',\n'cpu disk',\n]\n"), {"plan.toml line 4", "unknown load"});
  expect_run_refused(plan("#" + std::string(1U << 20U, 'x')), {"1 MiB"});
  expect_run_refused(plan("loads = " + std::string(40, '[') + std::string(40, ']')), {"32 levels"});
  expect_run_refused(plan("loads = " + std::string(400, '[') + std::string(400, ']')), {"32 levels"});
  std::string dotted = "a";
  for (int level = 0; level < 200'000; ++level) {
    dotted += ".a";
  }
  expect_run_refused(plan(dotted + " = 1"), {"32 levels"});
  expect_run_refused({"absent.toml"}, {"absent.toml"});
}

}  // namespace
}  // namespace wattbench::test
