#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "firmware-bridge/decoders/serial/oem_keys.hpp"
#include "tests/support/meters/collector.hpp"

namespace wattbench::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Each field is a value and its size in bytes.
std::string radio_line(int node, const std::vector<std::pair<std::int64_t, int>>& fields, unsigned mask = 0) {
  std::string line = fmt::format("OK {}", node);
  for (const auto& [value, size] : fields) {
    for (int byte = 0; byte < size; ++byte) {
      line += fmt::format(" {}", ((static_cast<std::uint64_t>(value) >> (8 * byte)) & 0xFFU) ^ mask);
    }
  }
  return line + " (-61)\r\n";
}

std::string zeros_from(int node, int bytes) {
  return radio_line(node, std::vector<std::pair<std::int64_t, int>>(static_cast<std::size_t>(bytes), {0, 1}));
}

RC_GTEST_PROP(Radio, AContinuousEmonTx3ComesBackWhitenedOrNot,
              (std::int16_t watts, std::int32_t energy_wh, bool is_whitened)) {
  const auto count = *rc::gen::inRange(1, 16'000'000);
  const Collector heard = decode_serial(radio_line(15,
                                                   {{count, 4},
                                                    {23'012, 2},
                                                    {watts, 2},
                                                    {0, 6},
                                                    {energy_wh, 4},
                                                    {0, 8},
                                                    {0, 4},
                                                    {1875, 2},
                                                    {30'000, 2},
                                                    {30'400, 2},
                                                    {0, 4}},
                                                   is_whitened ? 0x55 : 0));
  const Frame& frame = heard.frames.at(0);
  RC_ASSERT(frame.counter == count);
  RC_ASSERT(frame.node == "15");
  RC_ASSERT(frame.value("P1") == watts);
  RC_ASSERT(frame.value("E1") == energy_wh);
  RC_ASSERT(frame.value("Vrms") == 230.12);
  RC_ASSERT(frame.value("T1") == 18.75);
  RC_ASSERT(!frame.value("T2"));
  RC_ASSERT(!frame.value("T3"));
}

TEST(Radio, TheTableIsChosenByNodeAndLengthTogether) {
  struct Case {
    int node;
    int bytes;
    const char* telling_key;
  };
  for (const Case& known : {Case{5, 24, "pulsecount"},
                            {5, 40, "pulse2count"},
                            {6, 10, "power4"},
                            {9, 26, "temp6"},
                            {12, 26, "powerL3"},
                            {16, 40, "E4"},
                            {17, 52, "T3"},
                            {18, 46, "Vrms3"},
                            {17, 42, "Vrms1"},
                            {27, 46, "V1"},
                            {27, 50, "V3"},
                            {28, 52, "Analog"},
                            {29, 52, "P12"},
                            {30, 6, "3"}}) {
    EXPECT_THAT(decode_serial(zeros_from(known.node, known.bytes)).values(known.telling_key), ElementsAre(0))
        << known.node << ' ' << known.bytes;
  }
  EXPECT_THAT(decode_serial(zeros_from(17, 44)).advice,
              ElementsAre(HasSubstr("sent 44 bytes where its table has 52 or 46 or 42")));
  EXPECT_THAT(decode_serial(zeros_from(30, 5)).frames, testing::IsEmpty());
}

TEST(Radio, TheUsersOwnTableHasEveryDatacode) {
  const std::string line = radio_line(8,
                                      {{-3, 1},
                                       {253, 1},
                                       {65'000, 2},
                                       {-70'000, 4},
                                       {4'000'000'000, 4},
                                       {-5'000'000'000, 8},
                                       {0x3FC00000, 4},
                                       {0x4004000000000000, 8}},
                                      0x55);
  const Collector heard =
      decode_serial(line, "8.datacodes=b,B,H,l,L,q,f,d&8.names=P1,P2&8.scales=1,0.5&8.whitening");
  EXPECT_THAT(heard.frames.at(0).samples,
              ElementsAre(Sample{"P1", -3}, Sample{"P2", 126.5}, Sample{"3", 65'000}, Sample{"4", -70'000},
                          Sample{"5", 4e9}, Sample{"6", -5e9}, Sample{"7", 1.5}, Sample{"8", 2.5},
                          Sample{"rssi", -61}, Sample{"node", 8}));
  EXPECT_THAT(decode_serial(zeros_from(30, 52), "30.table=emontx4").values("P6"), ElementsAre(0));
  for (const char* bad :
       {"8.table=emontx9", "8.datacodes=h,x", "8.scales=1,0", "eight.table=int16", "format=morse"}) {
    EXPECT_THROW(format_from<SerialFormat>(bad), InputError) << bad;
  }
}

TEST(Radio, AReceiversOtherLinesAreNotData) {
  const Collector heard = decode_serial(
      " ? 6 1 0 2 0 3 0 4 0 5 0 (-90)\r\n> 8b\r\n -> 4 b\r\n|Vcal: 3\r\n[RF12demo.12] O i5 g210 @ 868 "
      "MHz\r\n\001 6 1 0\r\nOK 6 1 0 2 0 3 0 4 0 256 0 (-50)\r\n");
  EXPECT_EQ(heard.frames.size(), 0);
  EXPECT_EQ(heard.rejections.size(), 7);
}

TEST(Columns, AreReadWhereTheyCanMeanOnlyOneThing) {
  EXPECT_THAT(decode_serial("61.25 87.50 230.26 0.38 0.70 \r\n").values("power"), ElementsAre(61.25));
  EXPECT_THAT(decode_serial(" 6 41 0 0 0 0 0 0 0 200 89\r\n").values("vrms"), ElementsAre(229.84));
  const Collector three_phase =
      decode_serial("11 61.50 20.25 0.00 0.00 23012 30000 30000 30000 30000 30000 30000 0\r\n");
  EXPECT_THAT(three_phase.values("powerL2"), ElementsAre(20.25));
  EXPECT_THAT(three_phase.values("Vrms"), ElementsAre(230.12));
  EXPECT_THAT(decode_serial("ct1:61.50,ct2:20.25,ct3:0.00,ct4:0.00,vrms:230.12,pulses:0\r\n").values("vrms"),
              ElementsAre(230.12));

  const std::string unsure = "40 61 20 7 3\r\n40 62 20 7 3\r\n40 63 20 7 3\r\n";
  EXPECT_THAT(decode_serial(unsure).advice, testing::Contains(HasSubstr("format=columns")));
  EXPECT_EQ(decode_serial(unsure).frames.size(), 0);
  EXPECT_THAT(decode_serial(unsure, "format=columns&40.names=P1").values("P1"), ElementsAre(61, 62, 63));
  EXPECT_THAT(decode_serial(unsure, "format=emonlib").values("power"), ElementsAre(40, 40, 40));
}

TEST(Boards, ASnapshotMetersWindowIsItsSnapshot) {
  const Frame text = decode_serial("ct1:61,ct2:0,ct3:0,ct4:0,vrms:23012,pulse:0\r\n").frames.at(0);
  EXPECT_EQ(oem_traits("ct1", text).window, 300ms);
  EXPECT_EQ(oem_traits("ct1", text).slack, 930ms);
  EXPECT_EQ(as_printed(text).at(4), (Sample{"vrms", 23'012}));
  EXPECT_EQ(oem_traits("power2", decode_serial(zeros_from(8, 26)).frames.at(0)).window, 300ms);
  EXPECT_EQ(oem_traits("power1", decode_serial(zeros_from(5, 24)).frames.at(0)).window, 200ms);
  EXPECT_EQ(oem_traits("power1", decode_serial(zeros_from(5, 40)).frames.at(0)).window, std::nullopt);
}

}  // namespace
}  // namespace wattbench::test
