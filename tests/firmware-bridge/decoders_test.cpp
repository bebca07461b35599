#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <cmath>

#include "core/quantity.hpp"
#include "core/text.hpp"
#include "firmware-bridge/decoders/serial_decoder.hpp"
#include "firmware-bridge/decoders/topic_grouper.hpp"

namespace wattbench {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct Collector final : FrameSink {
  void accept(Frame frame) override { frames.push_back(std::move(frame)); }
  void reject(std::string_view reason) override { rejections.emplace_back(reason); }

  [[nodiscard]] std::vector<double> values(const std::string& key) const {
    std::vector<double> found;
    for (const Frame& frame : frames) {
      if (const auto sample = std::ranges::find(frame.samples, key, &Sample::key);
          sample != frame.samples.end()) {
        found.push_back(sample->value);
      }
    }
    return found;
  }

  std::vector<Frame> frames;
  std::vector<std::string> rejections;
};

Collector decode(std::string_view bytes, std::size_t piece_bytes = 4096) {
  Collector heard;
  SerialDecoder decoder(heard);
  for (std::size_t at = 0; at < bytes.size(); at += piece_bytes) {
    decoder.feed(bytes.substr(at, piece_bytes), Instant(at * 1ms));
  }
  decoder.finish();
  return heard;
}

TEST(SerialDecoder, ReadsByKeyInBothFormats) {
  const Collector heard =
      decode("MSG:7,P1:10,P3:-30\r\nP3:31,MSG:8,P1:11\r\n{\"MSG\":9,\"P3\":32.5,\"P1\":null}\r\n");
  EXPECT_THAT(heard.values("P1"), ElementsAre(10, 11));
  EXPECT_THAT(heard.values("P3"), ElementsAre(-30, 31, 32.5));
  EXPECT_EQ(heard.frames.at(2).counter, 9);
}

TEST(SerialDecoder, CountsWhatIsNotData) {
  for (const std::string line :
       {"Vcal: 250.5", "CT2 detected, i2Cal:60.6", "datalog = 2.00", "MSG:2,P1:4\3764", "MSG:2,P1:1e3",
        "MSG:2,P1:", "MSG:2,P1:5,", "MSG:2,P1:5,MSG:3,P1:6", R"({"MSG":2",P1":0})", R"({"P1":"5"})",
        R"({"P1":5,"P1":6})", R"({"a":{"P1":5}})", "P1:77", "DBG:120"}) {
    const Collector heard = decode("MSG:1,P1:40\r\n" + line + "\r\nMSG:3,P1:41\r\n");
    EXPECT_THAT(heard.values("P1"), ElementsAre(40, 41)) << line;
    EXPECT_EQ(heard.rejections.size(), 1) << line;
  }
}

TEST(SerialDecoder, ABoardWithoutACounterIsBelievedOnceItRepeatsItself) {
  EXPECT_THAT(decode("wer2:9\r\npower1:5,power2:9\r\npower1:6,power2:9\r\n").values("power1"),
              ElementsAre(5, 6));
}

TEST(SerialDecoder, SentinelsAndMissingNumbersAreAbsent) {
  const Collector heard = decode("MSG:1,P1:300,T1:300.00,T2:304.00,T3:21.5,pf1:nan\r\n");
  EXPECT_THAT(heard.frames.at(0).samples,
              ElementsAre(Sample{"MSG", 1}, Sample{"P1", 300}, Sample{"T3", 21.5}));
}

TEST(SerialDecoder, RefusesALineOverTheLimitAndGoesOn) {
  const Collector heard = decode("MSG:1,P1:" + std::string(100'000, '1') + "\r\nMSG:2,P1:5\r\n");
  EXPECT_THAT(heard.values("P1"), ElementsAre(5));
  EXPECT_THAT(heard.rejections, ElementsAre(HasSubstr("4 KiB")));
}

RC_GTEST_PROP(SerialDecoder, ACutAtEitherEndNeverGivesAWrongValue, ()) {
  const std::string line = "MSG:12,V1:230.55,P1:345,P2:678,pulse:0";
  const auto cut = *rc::gen::inRange<std::size_t>(1, line.find("pulse"));
  const Collector heard =
      decode(line.substr(cut) + "\r\n" + line + "\r\n" + line.substr(0, cut) + "\r\n" + line + "\r\n",
             *rc::gen::inRange<std::size_t>(1, 64));
  RC_ASSERT(heard.frames.size() == 2U);
  RC_ASSERT(heard.values("P1") == (std::vector<double>{345, 345}));
}

RC_GTEST_PROP(SerialDecoder, RecoversAfterAnyNoise, (const std::string& noise)) {
  RC_ASSERT(decode(noise + "\nMSG:5,P1:77,pulse:0\r\n").values("P1").back() == 77);
}

TEST(TopicGrouper, OneBurstIsOneFrameAtItsFirstArrival) {
  Collector heard;
  TopicGrouper grouper(heard);
  for (const int report : {0, 1}) {
    const Instant start(9998ms + report * 50ms);
    grouper.add("MSG", std::to_string(report), start);
    grouper.add("P1", "100", start + 1ms);
    grouper.add("status", "online", start + 2ms);
    grouper.add("P2", "23.200000000000003", start + 40ms);
  }
  grouper.close();
  ASSERT_EQ(heard.frames.size(), 2);
  EXPECT_EQ(heard.frames[0].arrived, Instant(9998ms));
  EXPECT_EQ(heard.frames[1].samples.size(), 3);
  EXPECT_EQ(heard.rejections.size(), 2);
}

TEST(TopicGrouper, WithoutACounterARepeatOrAPauseEndsTheFrame) {
  Collector heard;
  TopicGrouper grouper(heard);
  grouper.add("power1", "1", Instant(0ms));
  grouper.add("power1", "2", Instant(1ms));
  grouper.add("power2", "3", Instant(5s));
  grouper.add("power3", std::string(70'000, '1'), Instant(5s));
  grouper.close();
  EXPECT_EQ(heard.frames.size(), 3);
  EXPECT_THAT(heard.rejections, ElementsAre(HasSubstr("64 KiB")));
}

void expect_frame(const Frame& frame, const std::string& expected) {
  std::size_t present = 0;
  for (const std::string& pair : split(expected, ' ')) {
    const auto parts = split(pair, '=');
    const auto sample = std::ranges::find(frame.samples, parts[0], &Sample::key);
    ASSERT_EQ(sample == frame.samples.end(), parts[1] == "absent") << pair;
    if (sample != frame.samples.end()) {
      EXPECT_NEAR(sample->value, parse_number(parts[1]), 0.005) << pair;
      ++present;
    }
  }
  EXPECT_EQ(frame.samples.size(), present);
}

TEST(SerialDecoder, ReadsThePubliclyPostedTextOutput) {
  const std::filesystem::path folder = SHARED_DATA "/meter-output";
  const auto table = read_text(folder / "expected.tsv");
  if (!table) {
    GTEST_SKIP() << folder << " is absent";
  }
  int files = 0;
  for (const std::string& line : split(trim(*table), '\n')) {
    const auto cells = split(line, '\t');
    if (!cells[0].ends_with(".serial") || cells[3].starts_with("rfm")) {
      continue;
    }
    SCOPED_TRACE(cells[0]);
    ++files;
    const Collector heard = decode(read_text(folder / cells[0]).value());
    ASSERT_EQ(heard.frames.size(), std::stoul(cells[4]));
    for (std::size_t index = 0; index < heard.frames.size(); ++index) {
      expect_frame(heard.frames[index], split(cells[5], '|').at(index));
    }
  }
  EXPECT_GE(files, 12);
}

}  // namespace
}  // namespace wattbench
