// A simulated analyser gives replies in the forms that the makers' manuals and other drivers show.
#include <fcntl.h>
#include <termios.h>

#include <csignal>

#include "base/text/error.hpp"
#include "firmware-bridge/decoders/instruments/scpi_reply.hpp"
#include "tests/support/instruments/fake_analyser.hpp"
#include "tests/support/instruments/faulty_server.hpp"
#include "tests/support/instruments/instrument_rig.hpp"

namespace wattbench::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Pair;

MeterAnswer answers_of(FakeAnalyser& analyser) {
  return [&analyser](const std::string& bytes) { return analyser.answer(bytes); };
}

class Scpi : public Sandbox {
 protected:
  [[nodiscard]] std::string url(const std::string& options = "rate=100ms") const {
    return "scpi://" + server.address() + "?" + options;
  }
  [[nodiscard]] bool is_restored() const {
    return eventually([this] { return analyser.settings() == original; });
  }

  FakeAnalyser analyser;
  FakeAnalyser::Settings original = analyser.settings();
  FaultyServer server{Transport::tcp, answers_of(analyser)};
};

TEST_F(Scpi, EachReadingIsTakenOnceAndTheSettingsArePutBack) {
  analyser.watts_per_update = 0.01;
  const auto recorder = start({"record", "--source", url()});
  ASSERT_TRUE(await_rows("readings WHERE channel = 'power_w'", 15)) << recorder->errors();
  EXPECT_THAT(analyser.settings(),
              testing::IsSupersetOf({Pair(":MEAS:AVER:STATE", "0"), Pair(":INP:VOLT:AUTO", "0"),
                                     Pair(":INP:CURR:AUTO", "0"), Pair(":INP:CURR:RANG", "2")}));
  expect_refusal({"watch", "--source", url()}, {"in use by another wattbench"});
  EXPECT_THAT(recorder->interrupt().err, HasSubstr("the current range is fixed at 2 A"));
  EXPECT_TRUE(is_restored());

  const std::string power = " FROM readings WHERE channel = 'power_w'";
  EXPECT_EQ(number("SELECT count(*) - count(DISTINCT value)" + power), 0);
  EXPECT_EQ(
      number("SELECT round(min(step), 3) FROM (SELECT value - lag(value) OVER (ORDER BY value) AS step" +
             power + ")"),
      0.01);
  EXPECT_EQ(number("SELECT round(max(end_s - start_s), 3)" + power), 0.1);
  EXPECT_THAT(analyser.commands(), testing::Each(Not(testing::AnyOf(HasSubstr("INTEG"), HasSubstr("*")))));
}

TEST_F(Scpi, TheUncertaintyIsTheMakersForTheRangesAndThePowerFactor) {
  // The terms are 0.1 % of 60 W, 0.05 % of 300 V times 5 A, and 0.1 % of the 34.07 var in 69 VA.
  const std::string source = url("rate=100ms&current_range=5A&voltage_range=300");
  EXPECT_THAT(first_values_of(*this, source),
              ElementsAre(Pair("current_a", 0.3), Pair("power_w", 60),
                          Pair("uncertainty_w", testing::DoubleNear(0.8441, 1e-4)), Pair("voltage_v", 230)));
  EXPECT_NEAR(number("SELECT max(accuracy) FROM timings"), 0.8441 / 60, 1e-5);
  EXPECT_TRUE(is_restored());

  // For DC, they are at most 0.3 % of the reading and 0.2 % of the range.
  analyser.set_reply(":NUM:NORM:VAL?", "200.00E+00,300.00E-03,60.000E+00,NAN");
  EXPECT_NEAR(first_values_of(*this, source).at("uncertainty_w"), 3.18, 1e-6);
  EXPECT_TRUE(is_restored());

  analyser.set(":INP:SCAL:STAT", "1");
  EXPECT_FALSE(first_values_of(*this, source).contains("uncertainty_w"));
}

TEST_F(Scpi, APlausiblePowerFromAClippedCurrentIsAGap) {
  const auto overload = [&](MeterFault fault) { analyser.amperes = fault == MeterFault::none ? 0.3 : 3; };
  expect_gap_and_recovery(*this, {url(), 60, overload}, MeterFault::garbled, "give a higher current_range");
}

TEST_F(Scpi, TheRangeThatWasChosenAtRestHoldsAfterALostConnection) {
  const auto recorder = start({"record", "--source", url()});
  ASSERT_TRUE(await_rows("readings")) << recorder->errors();
  server.set_fault(MeterFault::restarting);
  ASSERT_TRUE(recorder->has_said("was lost"));
  analyser.amperes = 1.5;
  analyser.watts = 320;
  server.set_fault(MeterFault::none);
  ASSERT_TRUE(await_rows("readings WHERE value = 320")) << recorder->errors();
  EXPECT_EQ(analyser.settings().at(":INP:CURR:RANG"), "2");
}

TEST_F(Scpi, AnotherUsersIntegrationIsLeftRunning) {
  analyser.is_integrating = true;
  analyser.set(":RATE", original[":RATE"] = "100.0E-03");
  EXPECT_EQ(first_values_of(*this, url("")).at("power_w"), 60);
  EXPECT_TRUE(is_restored());
  expect_refusal({"record", "--source", url("current_range=5A")},
                 {"refused :INP:CURR:AUTO OFF", "integrator"});
  EXPECT_TRUE(is_restored());
  EXPECT_THAT(analyser.commands(), testing::Each(Not(HasSubstr("INTEG"))));
}

TEST_F(Scpi, DoctorChangesOnlyWhichValuesAreSent) {
  EXPECT_THAT(run({"doctor", "--source", url("")}).out, testing::ContainsRegex("power_w.*60"));
  EXPECT_TRUE(is_restored());
  EXPECT_THAT(analyser.commands(), testing::Each(testing::ContainsRegex("^:(NUM:|STAT:FILT1|COMM:WAIT)")));
}

TEST_F(Scpi, TheSettingsArePutBackAfterTheRecorderIsKilled) {
  const auto recorder = start({"record", "--source", url()});
  ASSERT_TRUE(await_rows("readings")) << recorder->errors();
  EXPECT_NE(analyser.settings(), original);
  recorder->signal(SIGKILL);
  EXPECT_TRUE(is_restored());
}

TEST_F(Scpi, SerialAndUsbtmcCarryTheSameCommands) {
  for (const std::string name : {"ttyUSB0", "usbtmc0"}) {
    const FakePort port(path(name));
    // Like a USBTMC device, the terminal must not echo what is sent to it.
    const FileDescriptor terminal(open(path(name).c_str(), O_RDWR | O_NOCTTY | O_CLOEXEC));
    termios raw{};
    tcgetattr(terminal.get(), &raw);
    cfmakeraw(&raw);
    ASSERT_EQ(tcsetattr(terminal.get(), TCSANOW, &raw), 0);
    const auto meter = serve_port(port, answers_of(analyser));
    EXPECT_EQ(first_values_of(*this, "scpi:" + path(name).string() + "?baud=57600&rate=100ms").at("power_w"),
              60);
    EXPECT_EQ(port.is_at(57600), name == "ttyUSB0");
    EXPECT_TRUE(is_restored());
  }
  expect_refusal({"record", "--source", "scpi:" + write("usbtmc1", "").string()},
                 {"there is no USBTMC device"});
}

TEST_F(Scpi, Vxi11IsFoundThroughThePortMapperAndRefusesAnOversizedReply) {
  FakeVxi11 vxi11(analyser);
  const FaultyServer instrument(Transport::tcp, [&](const std::string& call) { return vxi11.answer(call); });
  vxi11.port = instrument.port();
  const auto set_fault = [&](MeterFault fault) {
    analyser.set_reply(":NUM:NORM:VAL?",
                       fault == MeterFault::none ? "230,0.3,60,50" : std::string(9000, '7'));
  };
  expect_gap_and_recovery(*this, {"scpi+vxi11://" + instrument.address() + "?rate=100ms", 60, set_fault},
                          MeterFault::oversized, "oversized VXI-11 reply");
  EXPECT_TRUE(is_restored());
}

TEST_F(Scpi, AnUnknownAnalyserNeedsAQueryAndGetsNoCommand) {
  analyser.set_reply("*IDN?", "ZES ZIMMER,LMG95,1234,3.087");
  analyser.set_reply(":READ:POW?", "+4.25000E+01");
  expect_refusal({"record", "--source", url("")}, {"ZES ZIMMER LMG95", "query="});
  for (const std::string command : {"*RST", ":READ:POW?;*RST", ":INTEG:RES ?"}) {
    expect_refusal({"record", "--source", url("query=" + command)}, {"write one query"});
  }
  EXPECT_THAT(first_values_of(*this, url("query=:READ:POW?")), ElementsAre(Pair("power_w", 42.5)));
  EXPECT_THAT(analyser.commands(), ElementsAre());
}

TEST_F(Scpi, EachDialectGivesItsActivePower) {
  struct Dialect {
    FakeAnalyser::Settings settings;
    FakeAnalyser::Settings replies;
  };
  for (const auto& [settings, replies] : std::vector<Dialect>{
           {{{":MEAS:ITEM:V", "0"},
             {":MEAS:ITEM:A", "1"},
             {":MEAS:ITEM:W", "0"},
             {":STAT:FILT1", "NEVER"},
             {":SAMP:HOLD", "0"},
             {":CONF:MHOL", "0"},
             {":CONF:AVER:STAT", "1"},
             {":SAMP:RATE", "0.5"},
             {":CONF:CFAC", "6"},
             {":CONF:VOLT:AUTO", "1"},
             {":CONF:CURR:AUTO", "1"}},
            {{"*IDN?", "YOKOGAWA,760401,0,F2.01"},
             {":MEAS:VAL?", "230.1E+00,500.0E-03,105.27E+00,115.0E+00"}}},
           {{{":NUM:NORM:ITEM1", "P"}, {":NUM:NORM:ITEM2", "U"}, {":NUM:NORM:ITEM3", "S"}},
            {{"*IDN?", "GWInstek,GPM-8213,GES000000,V1.05\r"},
             {":NUM:NORM:VAL?", "230.1,0.5,105.27,115.0,NAN\r"}}},
           {{{"CHAN:MEAS:FUNC", "P,S,Q"}},
            {{"*IDN?", "Rohde&Schwarz,HMC8015,012345678,01.400"},
             {"CHAN:MEAS:DATA?", "2.301E+02,5.0E-01,1.0527E+02"}}},
           {{}, {{"*IDN?", "HIOKI,PW3335,04,V1.00"}, {":MEAS? U,I,P", "+230.10E+0;+500.00E-3;+105.27E+0\r"}}},
           {{},
            {{"*IDN?", "HIOKI,PW3337,03,V1.00"},
             {":MEAS? U1,I1,P1", "U1 +230.10E+0;I1 +500.00E-3;P1 +105.27E+0\r"}}},
           {{}, {{"*IDN?", "Chroma ATE,66202,0,1.00"}, {"FETC:POW:REAL?", ":FETCH:POWER:REAL 105.27"}}}}) {
    FakeAnalyser other(settings, replies);
    const FaultyServer instrument(Transport::tcp, answers_of(other));
    EXPECT_THAT(first_values_of(*this, "scpi://" + instrument.address()), Contains(Pair("power_w", 105.27)))
        << replies.at("*IDN?");
    const FakeAnalyser::Settings& before = settings;
    EXPECT_TRUE(eventually([&] { return other.settings() == before; })) << replies.at("*IDN?");
  }
}

TEST_F(Scpi, ChromasErrorCodeIsNoPower) {
  analyser.set_reply("*IDN?", "Chroma ATE,66202,0,1.00");
  analyser.set_reply("FETC:POW:REAL?", "-3");
  EXPECT_TRUE(start({"record", "--source", url("")})->has_said("no value for the power"));
}

TEST(ScpiReply, PlaceholdersAreNoValuesAndWordsAreRefused) {
  const std::optional<double> none;
  EXPECT_THAT(parse_scpi_numbers("105.27E+00,NAN,INF,9.9E+37;P1 +777.77E+9; -0.38E+00\r"),
              ElementsAre(105.27, none, none, none, none, -0.38));
  for (const char* damaged : {"", "1,,2", "10 5.27", "105.27W", "ERROR"}) {
    EXPECT_THROW(parse_scpi_numbers(damaged), Failure) << damaged;
  }
  EXPECT_TRUE(is_same_scpi_value("250.0E-03", "0.25") && is_same_scpi_value("U,1", "u") &&
              is_same_scpi_value("0", "OFF"));
  EXPECT_FALSE(is_same_scpi_value("P,2", "P,1") || is_same_scpi_value("PHI,1", "P,1") ||
               is_same_scpi_value("", "OFF"));
}

class ScpiFault : public Scpi, public testing::WithParamInterface<ExpectedFault> {};

TEST_P(ScpiFault, IsAGapWithOneMessageAndLosesNoOriginalSetting) {
  expect_gap_and_recovery(
      *this, {url("rate=100ms&timeout=1s"), 60, [&](MeterFault fault) { server.set_fault(fault); }},
      GetParam().fault, GetParam().message);
  EXPECT_TRUE(is_restored());
}

INSTANTIATE_TEST_SUITE_P(Each, ScpiFault,
                         testing::Values(ExpectedFault{"slow", MeterFault::slow, "did not answer"},
                                         ExpectedFault{"silent", MeterFault::silent, "did not answer"},
                                         ExpectedFault{"restarting", MeterFault::restarting, "was lost"},
                                         ExpectedFault{"garbled", MeterFault::garbled, "which is not"},
                                         ExpectedFault{"oversized", MeterFault::oversized, "limit of 4 KiB"}),
                         name_of_fault);

}  // namespace
}  // namespace wattbench::test
