// What a report's timeline holds, and how the page behaves in a browser.
#include <fmt/core.h>

#include <cmath>
#include <map>

#include "tests/support/browser.hpp"
#include "tests/support/report_rig.hpp"

namespace wattbench::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::IsEmpty;

TEST_F(Report, HatchesExactlyTheReadingsThatAPhaseLeavesOut) {
  import_machine({"a"});
  change("UPDATE phase_records SET status = 'failed', reason = 'fio died' WHERE phase_id = 2");
  const Json timeline = timeline_in(page_from(*this));
  const std::vector<double> points = timeline["traces"][0]["points"];
  ASSERT_EQ(points.size(), 2 * 200);
  EXPECT_EQ(timeline["phases"][1][4], "failed: fio died");
  const Json stored = rows("SELECT readings_used, watts FROM phase_power ORDER BY phase_id");
  for (const std::size_t phase : {0U, 2U, 9U, 18U}) {
    const Json& counted = timeline["phases"][phase][4];
    double sum_w = 0;
    int count = 0;
    for (std::size_t at = 0; at < points.size(); at += 2) {
      if (counted[0] <= points[at] && points[at] <= counted[1]) {
        sum_w += points[at + 1];
        ++count;
      }
    }
    EXPECT_EQ(count, stored[phase][0]);
    EXPECT_NEAR(sum_w / count, stored[phase][1], 1e-9);
  }
  EXPECT_EQ(timeline["traces"][0]["gaps"], Json::parse("[[38.3, 45.3, 0]]"));
}

TEST_F(Report, DrawsASumWithItsScaleAndALaterBootAfterAnEarlierOne) {
  for (const char* readings :
       {"time_s,a_w,b_w\n10,1,2\n11,1,3\n12,1,4\n", "time_s,a_w,b_w\n5,1,5\n6,1,6\n7,1,7\n"}) {
    json_of({"import", write("psu.csv", readings), "--channel", "a_w+b_w", "--window", "1s"});
  }
  // As if the campaign had been resumed 100 s later by the wall clock, after a reboot.
  change(R"(
    UPDATE campaign_recordings SET campaign_id = 1; UPDATE phase_records SET campaign_id = 1;
    UPDATE timings SET campaign_id = 1, gain = 1 + 9 * (channel_id % 2);
    UPDATE clock_anchors SET utc_offset_ns = 105e9 WHERE clock_id = 2)");
  Json timeline = timeline_in(page_from(*this, {"1"}));
  EXPECT_EQ(timeline["traces"][0]["points"],
            Json::parse("[-0.5,12, 0.5,13, 1.5,14, 99.5,15, 100.5,16, 101.5,17]"));
  EXPECT_EQ(timeline["traces"][0]["gaps"], Json::parse("[[1.5, 99.5, 0]]"));
  EXPECT_EQ(timeline["phases"][1][1], 102);

  change("UPDATE clock_anchors SET utc_offset_ns = -3600e9 WHERE clock_id = 2");
  EXPECT_EQ(timeline_in(page_from(*this, {"1"}))["phases"][1][1], 4);
}

TEST_F(Report, ThinsALongRecordingWithoutLosingAPeakOrAGap) {
  std::string readings = "time_s,power_w,unused_w\n";
  const std::map<int, int> odd_w{{12'345, 900}, {70'001, 3}};
  for (int second = 0; second < 86'400; second += second == 50'000 ? 5 : 1) {
    readings += fmt::format("{},{},0\n", second, odd_w.contains(second) ? odd_w.at(second) : 50);
  }
  json_of({"import", write("day.csv", readings), "--window", "1s", "--channel", "power_w"});
  const std::string page = page_from(*this);
  const Json trace = timeline_in(page)["traces"][0];
  const std::vector<double> points = trace["points"];
  EXPECT_LT(points.size() / 4, 45'000);
  std::vector<double> odd;
  for (std::size_t at = 0; at < points.size(); at += 4) {
    if (points[at + 1] != 50 || points[at + 3] != 50) {
      odd.insert(odd.end(), {std::round(points[at] / 100), points[at + 1], points[at + 3]});
    }
  }
  EXPECT_THAT(odd, ElementsAre(123, 50, 900, 700, 3, 50));
  EXPECT_EQ(trace["gaps"], Json::parse("[[49999.5, 50004.5, 0]]"));
  EXPECT_THAT(between(page, "<figcaption>Power on", "</figcaption>"),
              ContainsRegex("Each point stands for up to 3 readings.*unused_w read zero throughout"));

  // The peak is drawn too: the topmost pixel in the colour of the band is at 900 W.
  Browser browser(*this);
  browser.open(path("report.html"));
  EXPECT_NEAR(browser
                  .evaluate(R"({
    const canvas = document.querySelector('.chart canvas');
    const pixels = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data;
    const first = pixels.findIndex((red, at) => at % 4 == 0 && pixels[at + 3] == 255 && pixels[at + 2] - red > 80);
    document.querySelector('.timeline').charts[0].toDataYCoord(first / 4 / canvas.width) })")
                  .get<double>(),
              900, 15);
  EXPECT_THAT(browser.complaints(), IsEmpty());
}

TEST_F(Report, WorksOfflineInABrowserAndKeepsNamesAsText) {
  const std::string host = R"(=1+1</script><img src=x onerror=alert(1)>"'&amp;{})";
  const std::string load = "<b>cpu</b>\x01@50%";
  import_machine({host, 45, {{load, 30}, {"disk@80MB/s", 12}}, -8});
  import_machine({"plain"});
  page_from(*this, {"1", "2"});
  Browser browser(*this);
  browser.open(path("report.html"));
  EXPECT_EQ(browser.evaluate("document.querySelector('.tools strong').textContent"), host + " (SIMULATED)");
  EXPECT_EQ(browser.evaluate("document.querySelector('#machines thead th + th').textContent"), host);

  const auto seconds_shown = [&] {
    const Json range = browser.evaluate("document.querySelector('.timeline').charts[0].xAxisRange()");
    return range[1].get<double>() - range[0].get<double>();
  };
  const double whole_s = seconds_shown();
  EXPECT_NEAR(whole_s, 206, 1);
  browser.drag(".chart", 0.2, 0.3);
  EXPECT_NEAR(seconds_shown(), whole_s / 10, whole_s / 50);
  browser.drag(".chart", 0.5, 0.5, 2);
  EXPECT_EQ(seconds_shown(), whole_s);
  browser.drag("[title='Zoom in']", 0.5, 0.5);
  EXPECT_NEAR(seconds_shown(), whole_s / 3, 0.01);
  browser.drag(".chart", 0.3, 0.6);
  EXPECT_THAT(browser.evaluate("document.querySelector('.readout').textContent").get<std::string>(),
              HasSubstr("power_w: "));
  EXPECT_EQ(browser.evaluate("document.querySelectorAll('img, b').length"), 0);

  EXPECT_THAT(browser.download("[data-name=timeline-plain] [title='Save PNG']", "timeline-plain.png"),
              testing::StartsWith("\x89PNG"));
  EXPECT_THAT(browser.download("[data-name=rises] button", "rises.csv"), HasSubstr("\n1,\"'=1+1</script>"));
  const std::string svg = browser.download("[data-name='level-disk'] button", "level-disk.svg");
  EXPECT_THAT(browser
                  .evaluate("new DOMParser().parseFromString(" + Json(svg).dump() +
                            ", 'image/svg+xml')"
                            ".documentElement.textContent")
                  .get<std::string>(),
              ContainsRegex("^disk \\(SIMULATED\\).*=1\\+1</script>"));

  browser.call("Page.printToPDF");
  EXPECT_EQ(browser.evaluate("document.querySelectorAll('.printed').length"), 2);
  browser.call("Emulation.setDeviceMetricsOverride",
               {{"width", 360}, {"height", 700}, {"deviceScaleFactor", 1}, {"mobile", false}});
  EXPECT_TRUE(eventually([&] { return browser.evaluate("document.documentElement.scrollWidth") <= 360; }));
  EXPECT_THAT(browser.complaints(), IsEmpty());
  // The browser does hear of an error.
  browser.evaluate("console.error('planted')");
  EXPECT_THAT(browser.complaints(), ElementsAre(HasSubstr("planted")));
}

}  // namespace
}  // namespace wattbench::test
