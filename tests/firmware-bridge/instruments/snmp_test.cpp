// Net-SNMP's own agent plays each PDU. The OIDs are those of the makers' MIBs.
#include <fmt/core.h>

#include "tests/support/instruments/faulty_server.hpp"
#include "tests/support/instruments/instrument_rig.hpp"
#include "tests/support/ports.hpp"

namespace wattbench::test {
namespace {

using testing::ElementsAre;
using testing::Pair;

constexpr const char* apc_outlet = "318.1.1.26.9.4.3.1.7.1 integer 163";

class Snmp : public Sandbox {
 protected:
  Snmp() {
    environment.insert(environment.end(),
                       {"MIBS=", "SNMP_PERSISTENT_DIR=" + path("agent").string(), "COMMUNITY=rack7"});
    write("password", "long secret\n");
    write("privacy", "other secret\n");
  }

  /// Each object is an OID below the enterprises' one, a type and a value.
  void start_agent(const Words& objects, const std::string& password = "long secret") {
    agent.reset();
    std::filesystem::remove_all(path("agent"));
    std::string configuration = fmt::format(
        "engineID pdu\nrocommunity public 127.0.0.1\nrocommunity rack7 127.0.0.1\n"
        "createUser lab SHA \"{0}\" AES \"other secret\"\nrouser lab priv\n"
        "createUser guest SHA-256 \"{0}\"\nrouser guest auth\n",
        password);
    for (const std::string& object : objects) {
      configuration += "override .1.3.6.1.4.1." + object + "\n";
    }
    // Only the modules that are named are started, so the agent opens no other port.
    agent = launch("/usr/sbin/snmpd", {"-f", "-Le", "-C", "-c", write("snmpd.conf", configuration), "-I",
                                       "override,vacm_conf,vacm_vars,usmConf,usmUser", "udp:" + address()});
    ASSERT_TRUE(agent->has_said("NET-SNMP version")) << agent->errors();
  }

  [[nodiscard]] std::string address() const { return fmt::format("127.0.0.1:{}", port); }
  [[nodiscard]] std::string url(const std::string& options) const {
    return "snmp://" + address() + "?" + options;
  }
  [[nodiscard]] std::string url_of(const std::string& user, const std::string& options) const {
    return "snmp://" + user + "@" + address() + "?outlet=1&password_file=password&" + options;
  }
  double watts_of(const std::string& source) { return first_values_of(*this, source).at("power_w"); }

  std::uint16_t port = reserved_port();
  std::unique_ptr<Program> agent;
};

TEST_F(Snmp, ApcOutletsAreInWattsAndTheWholePduInTensOfWatts) {
  start_agent({apc_outlet, "318.1.1.26.9.4.3.1.7.3 integer 81", "318.1.1.26.4.3.1.5.1 integer 121"});
  EXPECT_THAT(first_values_of(*this, url("outlet=1&outlet=3&community_env=COMMUNITY")),
              ElementsAre(Pair("outlet1", 163), Pair("outlet3", 81), Pair("power_w", 244)));
  EXPECT_EQ(watts_of(url("")), 1210);
  expect_refusal({"record", "--source", url("outlet=2")},
                 {"no active power for outlet 2", "only their inlet"});
  expect_refusal({"record", "--source", url("outlet=1&outlet=2")}, {"APC PDU", "outlet 2"});
  expect_refusal({"record", "--source", url("outlet=1&outlet=01")}, {"counted twice"});
}

TEST_F(Snmp, AnApcThatMeasuresOnlyCurrentIsRefused) {
  start_agent({"318.1.1.26.4.3.1.5.1 integer -1", "318.1.1.12.1.16.0 integer 192"});
  expect_refusal({"record", "--source", url("")}, {"only current"});
  EXPECT_EQ(watts_of(url("oid=.1.3.6.1.4.1.318.1.1.12.1.16.0&scale=0.5")), 96);
  expect_refusal({"record", "--source", url("oid=1.3.6.1.4.1.318.1.1.12.1.16")}, {"final .0"});
  expect_refusal({"record", "--source", url("oid=sysUpTime.0")}, {"in numbers"});
}

TEST_F(Snmp, RaritanIsScaledByItsDecimalPlacesAndIsNotApparentPower) {
  start_agent({"13742.6.5.4.3.1.4.1.2.5 uinteger 1875", "13742.6.5.4.3.1.4.1.2.6 uinteger 2100",
               "13742.6.3.5.4.1.7.1.2.5 uinteger 1", "13742.6.5.4.3.1.2.1.2.5 integer 1",
               "13742.6.5.4.3.1.4.1.3.5 uinteger 50", "13742.6.5.4.3.1.4.1.4.5 uinteger 0",
               "13742.6.3.5.4.1.7.1.4.5 uinteger 0", "13742.6.5.4.3.1.2.1.4.5 integer 2",
               "13742.6.5.2.3.1.4.1.1.5 uinteger 950", "13742.6.3.3.4.1.7.1.1.5 uinteger 0"});
  EXPECT_DOUBLE_EQ(watts_of(url("outlet=2")), 187.5);
  EXPECT_EQ(watts_of(url("")), 950);
  expect_refusal({"record", "--source", url("outlet=3")}, {"how many decimal places"});
  EXPECT_TRUE(start({"record", "--source", url("outlet=4")})->has_said("no value for outlet4"));
}

TEST_F(Snmp, EatonAndServerTechCountTheirOutletsFromTheFirstUnit) {
  start_agent({"534.6.6.7.6.5.1.3.0.1 integer 71", "534.6.6.7.6.5.1.3.1.1 integer 72",
               "534.6.6.7.3.5.1.4.0.1 integer 700"});
  EXPECT_THAT(first_values_of(*this, url("outlet=1&outlet=1.1")),
              ElementsAre(Pair("outlet1", 71), Pair("outlet1.1", 72), Pair("power_w", 143)));
  EXPECT_EQ(watts_of(url("")), 700);
  start_agent({"1718.4.1.8.3.1.7.1.1.5 integer 84", "1718.4.1.3.3.1.3.1.1 integer 800"});
  EXPECT_EQ(watts_of(url("outlet=5")), 84);
  EXPECT_EQ(watts_of(url("")), 800);
  start_agent({"1718.3.2.3.1.14.1.1.5 integer 93", "1718.3.1.6.0 integer 900"});
  EXPECT_EQ(watts_of(url("outlet=5")), 93);
  EXPECT_EQ(watts_of(url("")), 900);
}

TEST_F(Snmp, Version3AuthenticatesAndEncrypts) {
  start_agent({apc_outlet});
  EXPECT_EQ(watts_of(url_of("lab", "privacy_file=privacy")), 163);
  EXPECT_EQ(watts_of(url_of("guest", "auth=sha-256")), 163);
  for (const std::string& wrong : {url_of("lab", ""), url_of("guest", ""), url_of("nobody", "")}) {
    expect_refusal({"record", "--source", wrong}, {"refused the login"});
  }
  expect_refusal({"record", "--source", url_of("lab", "auth=rot13")}, {"SHA-256"});
  write("password", "short\n");
  expect_refusal({"record", "--source", url_of("lab", "")}, {"at least 8 characters"});
}

TEST_F(Snmp, AWrongCommunityIsNamedAsACauseOfSilence) {
  start_agent({apc_outlet});
  const Outcome outcome = run({"record", "--source", url("outlet=1&community_file=password&timeout=300ms")});
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("if the community is wrong"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("long secret")));
}

class SnmpFault : public Snmp, public testing::WithParamInterface<ExpectedFault> {};

TEST_P(SnmpFault, IsAGapWithOneMessage) {
  start_agent({apc_outlet});
  FaultyServer relay(Transport::udp, relay_to(Transport::udp, port));
  const MeterFault tested = GetParam().fault;
  const auto set_fault = [&](MeterFault fault) {
    if (fault == MeterFault::restarting) {
      agent.reset();
    } else if (tested == MeterFault::restarting || tested == MeterFault::wrong_password) {
      start_agent({apc_outlet}, fault == MeterFault::none ? "long secret" : "changed secret");
    } else {
      relay.set_fault(fault);
    }
  };
  const std::string source =
      fmt::format("snmp://lab@{}?outlet=1&password_file=password&privacy_file=privacy&refresh=0&timeout={}",
                  relay.address(), tested == MeterFault::wrong_password ? "10s" : "1s");
  expect_gap_and_recovery(*this, {source, 163, set_fault}, tested, GetParam().message);
}

INSTANTIATE_TEST_SUITE_P(
    Each, SnmpFault,
    testing::Values(ExpectedFault{"slow", MeterFault::slow, "gave no valid answer"},
                    ExpectedFault{"silent", MeterFault::silent, "gave no valid answer"},
                    ExpectedFault{"restarting", MeterFault::restarting, "gave no valid answer"},
                    ExpectedFault{"garbled", MeterFault::garbled, "gave no valid answer"},
                    ExpectedFault{"oversized", MeterFault::oversized, "gave no valid answer"},
                    ExpectedFault{"password", MeterFault::wrong_password, "refused the login"}),
    name_of_fault);

}  // namespace
}  // namespace wattbench::test
