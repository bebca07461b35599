#include <thread>

#include "base/text/error.hpp"
#include "tests/support/ports.hpp"
#include "tests/support/sandbox.hpp"
#include "workloads/loads/load_set.hpp"
#include "workloads/peer/peer_turn.hpp"

namespace wattbench::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Optional;
using testing::ThrowsMessage;

constexpr const char* paced_net = "net@50Mbit/s";

/// A real `wattbench peer` on loopback.
class PeerPaced : public Sandbox {
 protected:
  void SetUp() override {
    environment.push_back("WATTBENCH_SYSFS=" + path("sys").string());
    site.peers["near"] = {"127.0.0.1", reserved_port()};
    peer = start({"peer", "--for", "5min", "--listen", site.peers["near"].text()});
    ASSERT_TRUE(peer->has_said("Serving"));
  }

  void TearDown() override { EXPECT_EQ(peer->interrupt().status, 0); }

  [[nodiscard]] LoadSet sized_host() const {
    LoadSet loads({parse_load(paced_net)}, site);
    loads.size({{paced_net, {.rate = 5e7}}}, {});
    return loads;
  }

  Site site;
  std::unique_ptr<Program> peer;
};

TEST_F(PeerPaced, AHostWaitsForItsTurnBeforeItsLoadStarts) {
  LoadSet first = sized_host();
  auto holder = first.prepare(paced_net, 1, 1s);

  LoadSet impatient = sized_host();
  std::stop_source stop;
  impatient.set_waiting(stop.get_token(), [&](bool /*is_waiting*/) { stop.request_stop(); });
  EXPECT_THROW(impatient.prepare(paced_net, 1, 1s), Stopped);

  LoadSet second = sized_host();
  std::vector<bool> waits;
  // As if the first host had died in its turn.
  second.set_waiting({}, [&](bool is_waiting) {
    waits.push_back(is_waiting);
    holder.reset();
  });
  const auto load = second.prepare(paced_net, 1, 1s);
  EXPECT_THAT(waits, ElementsAre(true, false));
  load->start();
  std::this_thread::sleep_for(500ms);
  load->request_stop();
  EXPECT_GT(load->finish().work, 1e6);
  EXPECT_TRUE(eventually([&] { return descendants(peer->pid(), "iperf3").empty(); }));
  EXPECT_THAT(second.caveats(), ElementsAre());
}

TEST_F(PeerPaced, ARateAboveItsLinkIsFlagged) {
  write("sys/class/net/lo/speed", "10\n");
  LoadSet loads({parse_load(paced_net), parse_load("net.receive@2Mbit/s")}, site);
  loads.size({}, {});
  EXPECT_THAT(loads.caveats(),
              ElementsAre(testing::AllOf(
                  testing::Field(&Warning::code, WarningCode::limited_by_peer),
                  testing::Property(&Warning::text,
                                    HasSubstr("net@50Mbit/s was limited by the peer's link of 10 Mbit/s")))));
}

TEST_F(PeerPaced, ItRefusesWhileItsMachineIsMeasuredAndItsOwnTrafficIsLoopback) {
  const auto meter = start_meter("period = '100ms'");
  const auto campaign =
      start({"run", "--source", source(), "--channel", "P1", "--lag", "30ms", "--no-awake", "--no-repeat",
             "--phase", "500ms", "--blocks", "100", "--peer", site.peers["near"].text(), "--loads",
             "net@10Mbit/s,cpu@2%", "--combinations", "cpu@2% + net@10Mbit/s"});
  ASSERT_TRUE(await_rows("phases WHERE block = 2")) << campaign->errors();
  EXPECT_THAT([&] { sized_host().prepare(paced_net, 1, 1s); },
              ThrowsMessage<Failure>(HasSubstr("is being measured")));
  EXPECT_THAT(campaign->interrupt().err,
              AllOf(HasSubstr("is this machine"), HasSubstr("does not exercise the NIC")));
  EXPECT_EQ(rows("SELECT condition FROM profile WHERE condition LIKE '%net%' ORDER BY 1"),
            Json::parse(R"([["cpu@2%+net.loopback@10Mbit/s"], ["net.loopback@10Mbit/s"]])"));
}

TEST(PeerLimit, IsBlamedOnlyWhereThisMachineCouldDoMore) {
  const auto limit = [](std::optional<double> asked, double rate, double own_cores, double peer_cores,
                        bool was_alone = true) {
    return limit_of_peer({{{}, 1e9, 1e9},
                          asked,
                          {.rate = rate, .elapsed = 1s, .cpu_time = Seconds(own_cores)},
                          Seconds(peer_cores),
                          was_alone});
  };
  EXPECT_EQ(limit({}, 9.4e8, 0.2, 0.95), std::nullopt) << "its own link is full";
  EXPECT_EQ(limit(2e8, 1.99e8, 0.1, 0.95), std::nullopt) << "it holds the rate asked for";
  EXPECT_EQ(limit({}, 3e8, 0.95, 0.2), std::nullopt) << "its own processor is full";
  EXPECT_EQ(limit(5e8, 3e8, 0.2, 0.2, false), std::nullopt) << "its other loads may be in the way";
  EXPECT_THAT(limit(5e8, 3e8, 0.2, 0.95, false), Optional(HasSubstr("peer's processor")));
  EXPECT_THAT(limit({}, 3e8, 0.2, 0.2), Optional(HasSubstr("the peer or the network")));
}

using PeerInput = Sandbox;

TEST_F(PeerInput, TwoLoadsAtOnceOnOnePeerAreRefused) {
  expect_refusal({"run", "--peer", "[fe80::1%nowhere]", "--loads", "net,net.receive"},
                 {"needs the peer", "twice"});
}

TEST_F(PeerInput, TheUnitIsHardened) {
  const Outcome outcome = launch("systemd-analyze", {"security", "--offline=true", "--threshold=15",
                                                     PROJECT_FOLDER "/systemd/wattbench-peer.service"})
                              ->wait();
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

}  // namespace
}  // namespace wattbench::test
