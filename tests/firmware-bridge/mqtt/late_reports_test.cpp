// Reports that reach the recorder long after they were made. Each holds, as its watts, the time of its
// making.
#include <fmt/core.h>

#include <csignal>

#include "firmware-bridge/decoders/mqtt/frame_topic.hpp"
#include "tests/support/meters/fake_port.hpp"
#include "tests/support/meters/mqtt_client.hpp"

namespace wattbench::test {
namespace {

class LateReports : public Sandbox {
 protected:
  static double unix_now_s() { return to_seconds(std::chrono::system_clock::now().time_since_epoch()); }

  [[nodiscard]] double worst_dating_s() const {
    return number("SELECT max(abs(arrived_s - value)) FROM readings WHERE channel = 'P1'");
  }

  void stop_for_a_while(Program& recorder) const {
    ASSERT_TRUE(await_rows("readings WHERE channel = 'P1'", 10));
    recorder.signal(SIGSTOP);
    std::this_thread::sleep_for(3s);
    recorder.signal(SIGCONT);
    ASSERT_TRUE(await_rows(fmt::format("readings WHERE channel = 'P1' AND value > {}", unix_now_s()), 5));
    EXPECT_EQ(recorder.interrupt().status, 0);
  }
};

TEST_F(LateReports, LinesThatPiledUpAreDatedByTheirCount) {
  const FakePort port(path("meter"));
  const auto recorder = start({"record", "--source", source()});
  ASSERT_TRUE(port.await_reader());
  const auto meter =
      send_every(port, 200ms, [](int count) { return fmt::format("MSG:{},P1:{:.3f}", count, unix_now_s()); });
  stop_for_a_while(*recorder);
  EXPECT_LT(worst_dating_s(), 1);
  EXPECT_EQ(number("SELECT max(counter) - min(counter) + 1 FROM frames"),
            number("SELECT count(*) FROM readings WHERE channel = 'P1'"));
  EXPECT_EQ(number("SELECT count(*) FROM gaps"), 0);
}

TEST_F(LateReports, LinesThatPiledUpWithoutACountLeaveAGap) {
  const FakePort port(path("meter"));
  const auto recorder = start({"record", "--source", source()});
  ASSERT_TRUE(port.await_reader());
  const auto meter =
      send_every(port, 200ms, [](int /*count*/) { return fmt::format("P1:{:.3f}", unix_now_s()); });
  stop_for_a_while(*recorder);
  EXPECT_LT(worst_dating_s(), 1);
  EXPECT_GE(number("SELECT max(end_s - start_s) FROM gaps WHERE reason LIKE '%piled up%'"), 3);
  EXPECT_GE(number("SELECT count(*) FROM left_out_samples WHERE reason LIKE '%piled up%'"), 14);
}

TEST_F(LateReports, ABridgeWhoseClockPausedIsDatedAfresh) {
  Mosquitto broker(*this);
  broker.start();
  const auto recorder = start({"record", "--source", broker.url()});
  ASSERT_TRUE(broker.await_subscriber());
  MqttClient bridge(broker);
  Nanoseconds paused{};
  for (int sequence = 1; sequence <= 35; ++sequence) {
    const Nanoseconds pause = sequence == 11 ? 5s : 0s;
    paused += pause;
    std::this_thread::sleep_for(pause + 200ms);
    const Frame frame{.arrived = BootClock::now() - paused, .samples = {{"P1", unix_now_s()}}};
    bridge.publish({{"wattbench/emon/node/frame", encode({"boot", sequence, frame.arrived, frame})}});
  }
  ASSERT_TRUE(await_rows("frames", 35));
  EXPECT_EQ(recorder->interrupt().status, 0);
  EXPECT_EQ(number("SELECT count(*) FROM readings"), 35);
  EXPECT_LT(worst_dating_s(), 1);
  EXPECT_LE(number("SELECT count(*) FROM gaps"), 2);
}

}  // namespace
}  // namespace wattbench::test
