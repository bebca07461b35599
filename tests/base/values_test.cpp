#include <gmock/gmock.h>

#include "base/net/sockets.hpp"
#include "base/text/error.hpp"
#include "base/text/quantity.hpp"
#include "domain/campaign/condition.hpp"
#include "domain/meter/channel_choice.hpp"

namespace wattbench {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Quantity, DurationsNeedAUnit) {
  EXPECT_EQ(parse_duration("30ms"), 30ms);
  EXPECT_EQ(parse_duration(" 2.5 S "), 2500ms);
  EXPECT_EQ(parse_duration("10min"), 600s);
  EXPECT_EQ(parse_duration("0"), 0s);
  for (const char* text : {"30", "", "-1s", "1,5s", "1e400s", "nan s", "99999999999h", "5 parsecs"}) {
    EXPECT_THROW(parse_duration(text), InputError) << text;
  }
}

TEST(Quantity, RatesTellBitsFromBytes) {
  EXPECT_EQ(parse_rate("2GB/s").value, 2e9);
  EXPECT_EQ(parse_rate("1 MiB/s").value, 1'048'576);
  EXPECT_EQ(convert(parse_rate("500Mbit/s"), RateUnit::bytes_per_second), 62.5e6);
  EXPECT_EQ(convert(parse_rate("20GFLOP/s"), RateUnit::bytes_per_second), std::nullopt);
  EXPECT_THAT([] { parse_rate("100Mb/s"); }, ThrowsMessage<InputError>(HasSubstr("bits or bytes")));
  EXPECT_THROW(parse_rate("0MB/s"), InputError);
  EXPECT_THROW(parse_share("101%"), InputError);
}

TEST(Quantity, PrintsThreeDigits) {
  EXPECT_EQ(format_bytes(999.7e6), "1 GB");
  EXPECT_EQ(format_rate({2.5e9, RateUnit::bits_per_second}), "2.5 Gbit/s");
  EXPECT_EQ(format_duration(999'800us), "1 s");
  EXPECT_EQ(format_duration(17min), "17 min");
}

TEST(Endpoint, TakesNamesAndAddresses) {
  EXPECT_EQ(parse_endpoint("pi.lab", 5201).text(), "pi.lab:5201");
  EXPECT_EQ(parse_endpoint("[::1]:99", 5201).host, "::1");
  for (const char* text : {"-R", "a b", "host:0", "host:70000", ""}) {
    EXPECT_THROW(parse_endpoint(text, 1), InputError) << text;
  }
}

TEST(ChannelChoice, TakesTheOnlyOrMainPowerChannelAndOtherwiseListsThem) {
  const SourceChannels one{"a", {{"V1", "V"}, {"P1", "W"}}};
  const SourceChannels two{"b", {{"P1", "W"}, {"P2", "W"}}};
  const SourceChannels card{"c", {{"average_w", "W", true}, {"instant_w", "W"}}};
  EXPECT_EQ(choose_power_channel({one}, "").name(), "P1");
  EXPECT_EQ(choose_power_channel({card}, "").name(), "average_w");
  EXPECT_EQ(choose_power_channel({one, two}, "P1 + P2").source, "b");
  EXPECT_EQ(choose_power_channel({one, two}, "2:P1").source, "b");
  EXPECT_THAT([&] { choose_power_channel({two}, ""); }, ThrowsMessage<InputError>(HasSubstr("P1, P2")));
  EXPECT_THAT([&] { choose_power_channel({one}, "p1"); }, ThrowsMessage<InputError>(HasSubstr("V1, P1")));
  EXPECT_THAT([&] { choose_power_channel({one}, "V1"); }, ThrowsMessage<InputError>(HasSubstr("not watts")));
  EXPECT_THAT(([&] { choose_power_channel({one, two}, "P1"); }),
              ThrowsMessage<InputError>(HasSubstr("1:P1")));
  EXPECT_THROW(choose_power_channel({two}, "P1+P1"), InputError);
}

TEST(ChannelChoice, ASourcesNumberDoesNotDependOnTheNodesBeforeIt) {
  const std::vector<SourceChannels> seen{
      {node_url("a", "17"), {{"P1", "W"}}}, {node_url("a", "18"), {{"P1", "W"}}}, {"b", {{"P1", "W"}}}};
  EXPECT_EQ(choose_power_channel(seen, "2:P1").source, "b");
  EXPECT_EQ(full_name(seen, {"b", {"P1"}}), "2:P1");
  EXPECT_THAT([&] { choose_power_channel(seen, "1:P1"); },
              ThrowsMessage<InputError>(HasSubstr("--channel 17/P1")));
  std::vector<SourceChannels> given_apart = seen;
  for (SourceChannels& source : given_apart) {
    source.given_url = source.source;
  }
  EXPECT_EQ(choose_power_channel(given_apart, "3:P1").source, "b");
}

}  // namespace
}  // namespace wattbench
