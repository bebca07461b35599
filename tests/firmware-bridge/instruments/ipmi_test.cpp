// The real ipmitool reads a simulated BMC.
#include <fmt/core.h>

#include "base/text/text.hpp"
#include "firmware-bridge/decoders/instruments/dcmi_reply.hpp"
#include "tests/support/instruments/fake_bmc.hpp"
#include "tests/support/instruments/faulty_server.hpp"

namespace wattbench::test {
namespace {

class Ipmi : public Sandbox {
 protected:
  Ipmi() {
    bmc.set_watts(344);
    write("password", "s3cret\r\n");
  }

  [[nodiscard]] std::string url(const std::string& user = "lab") const {
    return "ipmi://" + user + "@" + server.address() + "?password_file=password&refresh=0&timeout=2s";
  }

  FakeBmc bmc;
  FaultyServer server{Transport::udp, [this](const std::string& packet) { return bmc.answer(packet); }};
};

TEST_F(Ipmi, OneSessionReadsThePresentPowerAndLogsOut) {
  const auto recorder = start({"record", "--source", url()});
  ASSERT_TRUE(await_rows("readings", 2)) << recorder->errors();
  const std::vector<int> shells = descendants(recorder->pid(), "ipmitool");
  ASSERT_EQ(shells.size(), 1);
  EXPECT_THAT(read_text(fmt::format("/proc/{}/cmdline", shells[0])).value(), Not(HasSubstr("s3cret")));

  bmc.set_watts(0);
  EXPECT_TRUE(recorder->has_said("the BMC reads 0 W"));
  bmc.set_watts(1300);
  ASSERT_TRUE(await_rows("readings WHERE value = 1300"));
  EXPECT_EQ(recorder->interrupt().status, 0);
  EXPECT_EQ(rows("SELECT DISTINCT channel, value FROM readings"),
            Json::parse(R"([["power_w", 344], ["power_w", 1300]])"));
  EXPECT_EQ(bmc.logins, 1);
  EXPECT_TRUE(eventually([&] { return bmc.logouts == 1; }));
  // No request belongs to the chassis, whose commands switch the machine's power.
  EXPECT_GE(*bmc.requests().begin(), 0x0600);
}

TEST_F(Ipmi, AWrongLoginOrABmcWithoutDcmiIsRefused) {
  expect_refusal({"record", "--source", url("visitor")}, {"refused the login"});
  bmc.has_other_password = true;
  expect_refusal({"record", "--source", url()}, {"refused the login", "password_file"});
  bmc.has_other_password = false;
  bmc.set_power_reply("\xC1");
  expect_refusal({"record", "--source", url()}, {"has no DCMI power reading"});
  expect_refusal({"record", "--source", url() + "&privilege=root"}, {"user, operator or administrator"});
  expect_refusal({"record", "--source", "ipmi:99"}, {"there is no /dev/ipmi99", "ipmi_devintf"});
}

TEST_F(Ipmi, AChangedPasswordIsAGapAndIsNotTriedOverAndOver) {
  const auto set_fault = [&](MeterFault fault) {
    if (fault == MeterFault::wrong_password) {
      bmc.has_other_password = true;
      bmc.restart();
      return;
    }
    EXPECT_TRUE(eventually([&] { return bmc.refusals > 0; }));
    std::this_thread::sleep_for(1s);
    EXPECT_LE(bmc.refusals, 2);
    bmc.has_other_password = false;
  };
  expect_gap_and_recovery(*this, {url(), 344, set_fault}, MeterFault::wrong_password, "gave no valid answer");
}

TEST(DcmiReply, OnlyAWholeReplyOfAnActiveMeterIsAReading) {
  const std::string start = " dc 58 01 0b 00 84 03 de 00 00 d2 49 6b e8 03 00\n 00";
  EXPECT_EQ(decode_dcmi_reply(start + " 40\n").samples, (std::vector<Sample>{{"power_w", 344}}));
  EXPECT_THAT(decode_dcmi_reply(start + " 00\n").gap, HasSubstr("switched off"));
  for (const std::string& damaged : {start, start + " 4", start + " 400", " 00" + start, std::string()}) {
    EXPECT_THROW(decode_dcmi_reply(damaged), Failure) << damaged;
  }
}

class IpmiFault : public Ipmi, public testing::WithParamInterface<ExpectedFault> {};

TEST_P(IpmiFault, IsAGapWithOneMessage) {
  const auto set_fault = [&](MeterFault fault) {
    server.set_fault(fault);
    if (fault == MeterFault::restarting) {
      bmc.restart();
    }
  };
  expect_gap_and_recovery(*this, {url(), 344, set_fault}, GetParam().fault, GetParam().message);
}

INSTANTIATE_TEST_SUITE_P(
    Each, IpmiFault,
    testing::Values(ExpectedFault{"slow", MeterFault::slow, "gave no valid answer"},
                    ExpectedFault{"silent", MeterFault::silent, "gave no valid answer"},
                    ExpectedFault{"restarting", MeterFault::restarting, "gave no valid answer"},
                    ExpectedFault{"garbled", MeterFault::garbled, "gave no valid answer"},
                    ExpectedFault{"oversized", MeterFault::oversized, "gave no valid answer"}),
    name_of_fault);

}  // namespace
}  // namespace wattbench::test
