#include <fmt/core.h>

#include "firmware-bridge/virtual/model.hpp"
#include "tests/support/ports.hpp"
#include "tests/support/sandbox.hpp"

namespace wattbench::test {
namespace {

using VirtualMeterModel = Sandbox;

TEST_F(VirtualMeterModel, EachChannelHasItsOwn) {
  MeterModel model;
  apply_model_settings(read_toml(write("model.toml", R"(
    cpu_w = 100
    [channel.P2]
    idle_w = 10
    [[channel.P2.interaction]]
    watts = -7
    above = { cpu = "20%", disk = "50MB/s" }
    [channel.P5]
    idle_w = "3W"
    cpu_w = 4)")),
                       model);
  EXPECT_FALSE(model.channels[0]);
  EXPECT_DOUBLE_EQ(model.channels[1].value().true_watts({.cpu_share = 0.5}), 60);
  EXPECT_DOUBLE_EQ(model.channels[1].value().true_watts({.cpu_share = 0.5, .disk_bytes_per_s = 1e8}),
                   60 + 3 - 7);
  EXPECT_DOUBLE_EQ(model.channels[4].value().true_watts({.cpu_share = 0.5}), 5);
}

TEST_F(VirtualMeterModel, AMistakeIsNamedWithItsLine) {
  expect_refusal({"simulate", "--model", write("m.toml", "lag = '1ms'\n[channel.P7]\n")}, {"line 2", "P6"});
  expect_refusal({"simulate", "--model", write("m.toml", "\n\nidle = 4\n")}, {"line 3", "idle_w"});
  expect_refusal({"simulate", "--period", "1ms"}, {"--period", "50ms"});
  expect_refusal({"simulate", "--link", write("precious", "data")}, {"cannot make the link"});
}

using VirtualMeterPaced = Sandbox;

TEST_F(VirtualMeterPaced, CountsTheTrafficOfALoadThatEndsBetweenReports) {
  const std::string port = fmt::format("--port={}", reserved_port());
  const auto server = launch("iperf3", {"--server", "--bind=127.0.0.1", port, "--forceflush"});
  ASSERT_TRUE(server->await_output("listening", test_timeout));
  const auto meter = start_meter(fmt::format(R"(
    period = "1.5s"
    watch = {}
    noise_w = 0
    idle_w = 0
    cpu_w = 0
    disk_w_per_100_mb_s = 0
    net_w_per_gbit_s = 10000)",
                                             getpid()));
  const auto recorder = start({"record", "--source", source()});
  const std::string readings = "readings WHERE channel = 'P1'";
  ASSERT_TRUE(await_rows(readings));
  const Outcome sent =
      launch("iperf3", {"--client=127.0.0.1", port, "--bitrate=40M", "--time=2", "--json"})->wait();
  ASSERT_TRUE(await_rows(readings, number("SELECT count(*) FROM " + readings) + 2));

  const double planted_j = 10000 * 8e-9 * sent.json()["end"]["sum_sent"]["bytes"].get<double>();
  EXPECT_NEAR(1.5 * number("SELECT sum(value) FROM " + readings), planted_j, 0.1 * planted_j);
}

using VirtualMeterAlone = Sandbox;

TEST_F(VirtualMeterAlone, WatchesTheWholeMachineOrOneTree) {
  const auto sleeper = launch("sleep", {"600"});
  const auto busy = launch("stress-ng", {"--cpu", "0", "--timeout", "120"});
  const auto meter = start_meter(fmt::format(R"(
    period = "200ms"
    noise_w = 0
    idle_w = 10.4
    cpu_w = 100
    disk_w_per_100_mb_s = 0
    channel = {{ P1 = {{}}, P2 = {{ watch = {} }}, P3 = {{ watch = {} }} }})",
                                             sleeper->pid(), busy->pid()));
  const auto recorder = start({"record", "--source", source()});
  ASSERT_TRUE(await_rows("readings WHERE channel = 'P1'", 15));
  const auto mean_of = [&](const char* key) {
    return number(fmt::format("SELECT avg(value) FROM readings WHERE channel = '{}'", key));
  };
  EXPECT_GT(mean_of("P1"), 50);
  EXPECT_EQ(mean_of("P2"), 10);
  EXPECT_GT(mean_of("P3"), 50);
  EXPECT_EQ(mean_of("P4"), 0);
}

}  // namespace
}  // namespace wattbench::test
