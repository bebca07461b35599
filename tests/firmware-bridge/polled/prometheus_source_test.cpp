#include <fmt/core.h>

#include "tests/support/meters/web_meter.hpp"
#include "tests/support/ports.hpp"

namespace wattbench::test {
namespace {

/// A real Prometheus, which scrapes one exporter on loopback twice a second.
class PrometheusSource : public Sandbox {
 protected:
  void SetUp() override {
    write("prometheus.yml", fmt::format(R"(scrape_configs:
  - job_name: pdu
    scrape_interval: 500ms
    static_configs: [{{targets: ["{}"]}}]
)",
                                        exporter.host()));
    server = launch("prometheus", {"--config.file=prometheus.yml", "--storage.tsdb.path=data",
                                   "--web.listen-address=" + host});
    ASSERT_TRUE(eventually([this] { return exporter.requests().size() > 3; })) << server->errors();
  }

  [[nodiscard]] std::string url(const std::string& query) const {
    return "prometheus://" + host + "?query=" + query;
  }

  /// Each scrape's watts are one more than the last one's.
  int scrapes = 0;
  WebMeter exporter{[this](const WebRequest& /*request*/) {
    return WebReply{
        fmt::format("outlet_watts{{node=\"a\"}} {}\noutlet_watts{{node=\"b\"}} 7\n", 100 + ++scrapes), 200,
        "Content-Type: text/plain; version=0.0.4"};
  }};
  std::string host = fmt::format("127.0.0.1:{}", reserved_port());
  std::unique_ptr<Program> server;
};

TEST_F(PrometheusSource, GivesEachSampleOfOneSeriesOnceAndAGapWhenTheServerGoes) {
  expect_refusal({"watch", "--source", url("outlet_watts")}, {"matches 2 series"});
  expect_refusal({"watch", "--source", url("outlet_wats")}, {"matches no series"});
  expect_refusal({"watch", "--source", url("sum(")}, {"parse error"});

  const auto recorder = start(
      {"record", "--source", url(R"(outlet_watts{node="a"})"), "--source", url("sum(outlet_watts) * 0 + 5")});
  ASSERT_TRUE(await_rows("readings WHERE value > 100", 8)) << recorder->errors();
  ASSERT_TRUE(await_rows("readings WHERE value = 5"));
  server.reset();
  ASSERT_TRUE(await_rows("gaps WHERE reason LIKE '%127.0.0.1%'", 2)) << recorder->errors();
  EXPECT_EQ(recorder->interrupt().status, 0);
  EXPECT_EQ(number("SELECT count(*) - count(DISTINCT value) FROM readings WHERE value > 100"), 0);
  EXPECT_EQ(number("SELECT max(value) - min(value) + 1 - count(*) FROM readings WHERE value > 100"), 0);
  EXPECT_NEAR(
      number("SELECT (max(arrived_s) - min(arrived_s)) / (count(*) - 1) FROM readings WHERE value > 100"),
      0.5, 0.2);
}

}  // namespace
}  // namespace wattbench::test
