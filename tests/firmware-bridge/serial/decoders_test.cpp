#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "tests/support/meters/collector.hpp"

namespace wattbench::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(SerialDecoder, ReadsByKeyInBothFormats) {
  const Collector heard =
      decode_serial("MSG:7,P1:10,P3:-30\r\nP3:31,MSG:8,P1:11\r\n{\"MSG\":9,\"P3\":32.5,\"P1\":null}\r\n");
  EXPECT_THAT(heard.values("P1"), ElementsAre(10, 11));
  EXPECT_THAT(heard.values("P3"), ElementsAre(-30, 31, 32.5));
  EXPECT_EQ(heard.frames.at(2).counter, 9);
}

TEST(SerialDecoder, CountsWhatIsNotData) {
  for (const std::string line :
       {"Vcal: 250.5", "CT2 detected, i2Cal:60.6", "datalog = 2.00", "MSG:2,P1:4\3764", "MSG:2,P1:1e3",
        "MSG:2,P1:", "MSG:2,P1:5,", "MSG:2,P1:5,MSG:3,P1:6", R"({"MSG":2",P1":0})", R"({"P1":"5"})",
        R"({"P1":5,"P1":6})", R"({"a":{"P1":5}})", "P1:77", "DBG:120"}) {
    const Collector heard = decode_serial("MSG:1,P1:40\r\n" + line + "\r\nMSG:3,P1:41\r\n");
    EXPECT_THAT(heard.values("P1"), ElementsAre(40, 41)) << line;
    EXPECT_EQ(heard.rejections.size(), 1) << line;
  }
}

TEST(SerialDecoder, ABoardWithoutACounterIsBelievedOnceItRepeatsItself) {
  EXPECT_THAT(decode_serial("wer2:9\r\npower1:5,power2:9\r\npower1:6,power2:9\r\n").values("power1"),
              ElementsAre(5, 6));
}

TEST(SerialDecoder, SentinelsAndMissingNumbersAreAbsent) {
  const Collector heard = decode_serial("MSG:1,P1:300,T1:300.00,T2:304.00,T3:21.5,pf1:nan\r\n");
  EXPECT_THAT(heard.frames.at(0).samples,
              ElementsAre(Sample{"MSG", 1}, Sample{"P1", 300}, Sample{"T3", 21.5}));
}

TEST(SerialDecoder, RefusesALineOverTheLimitAndGoesOn) {
  const Collector heard = decode_serial("MSG:1,P1:" + std::string(100'000, '1') + "\r\nMSG:2,P1:5\r\n");
  EXPECT_THAT(heard.values("P1"), ElementsAre(5));
  EXPECT_THAT(heard.rejections, ElementsAre(HasSubstr("4 KiB")));
}

RC_GTEST_PROP(SerialDecoder, ACutAtEitherEndNeverGivesAWrongValue, ()) {
  const std::string line = "MSG:12,V1:230.55,P1:345,P2:678,pulse:0";
  const auto cut = *rc::gen::inRange<std::size_t>(1, line.find("pulse"));
  const Collector heard =
      decode_serial(line.substr(cut) + "\r\n" + line + "\r\n" + line.substr(0, cut) + "\r\n" + line + "\r\n",
                    "", *rc::gen::inRange<std::size_t>(1, 64));
  RC_ASSERT(heard.frames.size() == 2U);
  RC_ASSERT(heard.values("P1") == (std::vector<double>{345, 345}));
}

RC_GTEST_PROP(SerialDecoder, RecoversAfterAnyNoise, (const std::string& noise)) {
  RC_ASSERT(decode_serial(noise + "\nMSG:5,P1:77,pulse:0\r\n").values("P1").back() == 77);
}

}  // namespace
}  // namespace wattbench::test
