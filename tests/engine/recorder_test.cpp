#include "engine/recorder/recorder.hpp"

#include "tests/support/meters/mosquitto.hpp"

namespace wattbench::test {
namespace {

using PlugRecording = Sandbox;

TEST_F(PlugRecording, OneOutletsValueHoldsWhileAnotherReports) {
  Mosquitto broker(*this);
  broker.start();
  Recorder recorder(std::nullopt, [](const std::string& /*notice*/) {});
  recorder.add(std::move(make_sources({broker.url()}).front()));
  ASSERT_TRUE(broker.await_subscriber());
  broker.publish("status/switch:0", R"({"apower":41.5})");
  broker.publish("status/switch:1", R"({"apower":7})");
  ASSERT_TRUE(eventually([&] { return recorder.status().front().frames == 2; }));
  const Frame held = recorder.status().front().latest_change.value();
  EXPECT_EQ(held.value("W"), 41.5);
  EXPECT_EQ(held.value("W1"), 7);
}

}  // namespace
}  // namespace wattbench::test
