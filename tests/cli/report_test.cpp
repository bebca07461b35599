#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/core.h>

#include <cmath>
#include <random>

#include "core/text.hpp"
#include "tests/support/browser.hpp"
#include "tests/support/service_rig.hpp"

namespace wattbench::test {
namespace {

namespace fs = std::filesystem;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::IsEmpty;

/// From just after the first `start` up to the next `end`.
std::string between(const std::string& text, const std::string& start, const std::string& end) {
  const std::size_t found = text.find(start);
  if (found == std::string::npos) {
    throw std::runtime_error("the page lacks " + start);
  }
  const std::size_t from = found + start.size();
  return text.substr(from, text.find(end, from) - from);
}

std::string unescaped(const std::string& markup) {
  std::string text;
  for (std::size_t at = 0; at < markup.size(); ++at) {
    if (markup[at] == '&') {
      const std::size_t end = markup.find(';', at);
      text += static_cast<char>(std::stoi(markup.substr(at + 2, end - at - 2)));
      at = end;
    } else {
      text += markup[at];
    }
  }
  return text;
}

std::string section_of(const std::string& page, const std::string& id) {
  return unescaped(between(page, "<section id=\"" + id + "\">", "</section>"));
}

Json timeline_in(const std::string& page) {
  return Json::parse(unescaped(between(page, "data-timeline=\"", "\"")));
}

/// The rows of a table whose cells hold no comma, each with its columns' names.
Json csv_in(const std::string& page, const std::string& name) {
  std::string csv = unescaped(between(page, "data-name=\"" + name + "\" data-csv=\"", "\""));
  std::erase(csv, '"');
  const Words lines = split(trim(csv), '\n');
  const Words heading = split(lines.front(), ',');
  Json rows = Json::array();
  for (std::size_t line = 1; line < lines.size(); ++line) {
    const Words cells = split(lines[line], ',');
    Json& row = rows.emplace_back();
    for (std::size_t column = 0; column < heading.size(); ++column) {
      row[heading[column]] = cells.at(column);
    }
  }
  return rows;
}

std::string page_from(const Workspace& workspace, Words arguments = {}) {
  arguments.insert(arguments.begin(), {"report", "--force", "-o", "report.html"});
  const Outcome outcome = workspace.run(arguments);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return read_text(workspace.path("report.html")).value_or("");
}

struct Planted {
  std::string host;
  double idle_w = 45;
  std::vector<std::pair<std::string, double>> rises_w{{"cpu@50%", 30}, {"disk@80MB/s", 12}};
  /// When the first two loads run together.
  double interaction_w = 0;
};

constexpr const char* steady_meter = R"(
  period = "50ms"
  noise_w = 0
  cpu_w = 0
  memory_w_per_gb_s = 0
  disk_w_per_100_mb_s = 0
  net_w_per_gbit_s = 0
  gpu_w = 0
  channel = { P1 = { idle_w = 40 }, P2 = { idle_w = 7 } })";

class Report : public Sandbox {
 protected:
  /// Five blocks of 10 s phases, read each second with a lag of 0.2 s, and 6 s of silence after the first.
  void import_machine(const Planted& machine) const {
    std::vector<std::pair<std::string, double>> conditions = machine.rises_w;
    conditions.emplace_back(conditions[0].first + "+" + conditions[1].first,
                            conditions[0].second + conditions[1].second + machine.interaction_w);
    conditions.emplace_back("idle", 0);
    std::mt19937 random(static_cast<unsigned>(machine.idle_w));
    std::normal_distribution<double> noise_w(0, 0.3);
    std::string phases = "start_s,end_s,condition,block\n";
    std::string readings = "time_s,power_w,sim\n";
    int start_s = 0;
    double before_w = 0;
    for (int block = 1; block <= 5; ++block) {
      for (const auto& [condition, rise_w] : conditions) {
        phases += fmt::format("{},{},{},{}\n", start_s, start_s + 10, condition, block);
        for (int second = 0; second < 10; ++second) {
          const double seen_w = second == 0 ? (before_w + rise_w) / 2 : rise_w;
          readings +=
              fmt::format("{}.7,{:.2f},1\n", start_s + second, machine.idle_w + seen_w + noise_w(random));
        }
        before_w = rise_w;
        start_s += 10;
      }
      start_s += block == 1 ? 6 : 0;
    }
    json_of({"import", write("readings.csv", readings), "--phases", write("phases.csv", phases), "--window",
             "1s", "--lag", "200ms", "--accuracy", "2%", "--host", machine.host});
  }

  void change(const std::string& sql) const {
    SQLite::Database(path(database).string(), SQLite::OPEN_READWRITE).exec(sql);
  }
};

TEST_F(Report, PutsAStudysMachinesSideBySideAndFlagsWhatCannotBeCompared) {
  import_machine({"earlier"});
  import_machine({"a", 45, {{"cpu@50%", 30}, {"disk@80MB/s", 12}, {"net", 4}}});
  import_machine({"b", 46.5, {{"cpu@50%", 60}, {"disk@80MB/s", 12.3}, {"net", 9}}, -10});
  import_machine({"c", 120, {{"cpu@50%", 90}, {"disk@80MB/s", 20}, {"net.loopback", 7}}});
  change(R"(
    UPDATE campaign_records SET kind = 'run', plan = '{"study": "lab"}', machine = json_object('cpu', 'CPU of ' || host)
    WHERE campaign_id > 1;
    INSERT INTO campaign_warnings VALUES (2, 'net was limited by the peer.');
    INSERT INTO phase_metrics SELECT phase_id, condition, 'rate', 'bit/s', campaign_id * 1e8 FROM phase_records WHERE condition = 'net';
    INSERT INTO phase_metrics SELECT phase_id, condition, 'rate', '%', 50 FROM phase_records WHERE condition = 'cpu@50%')");
  const std::string page = page_from(*this);

  const std::string answer = section_of(page, "answer");
  EXPECT_THAT(answer, HasSubstr("The watts add up on a and c. Not all of the watts add up on b."));
  EXPECT_THAT(answer,
              ContainsRegex("cpu@50%\\+disk@80MB/s draw (9\\.[7-9]|10\\.[0-3]) W less than predicted"));
  EXPECT_THAT(answer, Not(HasSubstr("earlier")));
  EXPECT_THAT(between(page, "<header>", "</header>"), HasSubstr("SIMULATED"));

  std::map<std::string, Json> rows;
  for (const Json& row : csv_in(page, "rises")) {
    rows[row.at("host").get<std::string>() + " " + row.at("condition").get<std::string>()] = row;
  }
  const Json stored = row_of(json_of({"results", "3"})["profile"], "cpu@50%");
  EXPECT_NEAR(std::stod(rows["b cpu@50%"]["rise_w"].get<std::string>()), stored["rise_w"], 1e-8);
  EXPECT_NEAR(std::stod(rows["b cpu@50%"]["rise_low_w"].get<std::string>()), stored["rise_interval_w"][0],
              1e-8);
  // 1.5 W apart, which is beyond the intervals but within 2 % of each.
  EXPECT_EQ(rows["a idle"]["within_uncertainty_of"], "b");
  EXPECT_EQ(rows["b disk@80MB/s"]["within_uncertainty_of"], "a");
  EXPECT_EQ(rows["a cpu@50%"]["within_uncertainty_of"], "");
  EXPECT_EQ(rows["a disk@80MB/s"]["levels_may_differ"], "0");
  const std::string machines = section_of(page, "machines");
  EXPECT_THAT(between(machines, ">NIC<", "</tr>"),
              ContainsRegex("load levels differ.*200 Mbit/s.*limited by the peer.*300 Mbit/s.*not measured"));
  EXPECT_THAT(between(machines, ">CPU<small>", "</tr>"), HasSubstr("unlike CPUs"));
  EXPECT_EQ(rows["c net.loopback"]["component"], "Loopback");

  EXPECT_THAT(section_of(page, "levels"), HasSubstr("Load level (Mbit/s)"));
  EXPECT_THAT(
      section_of(page, "methods"),
      ContainsRegex("mean over 1 s, ending 200 ms before.*On c, the load net.loopback.*margin was 5 %"));
  EXPECT_THAT(section_of(page_from(*this, {"4", "1"}), "answer"),
              ContainsRegex("<strong>c .*<strong>earlier "));
}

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

TEST_F(Report, OverwritesNothingUnaskedAndLeavesNoHalfFile) {
  import_machine({"a"});
  expect_refusal({"report"}, {"-o report.html"});
  write("out/kept.html", "mine");
  expect_refusal({"report", "-o", "out/kept.html"}, {"kept.html", "--force"});
  expect_refusal({"report", "1", "7", "-o", "out/kept.html", "--force"}, {"no campaign 7"});
  expect_refusal({"report", "-o", "out/new.html", "--channel", "P9"}, {"P9"});
  EXPECT_EQ(read_text(path("out/kept.html")), "mine");
  EXPECT_THAT(entries_of(path("out")), ElementsAre(path("out/kept.html")));
  expect_refusal({"report", "-o", "./wattbench.db", "--force"}, {"the database itself"});
  expect_refusal({"report", "-o", "a.html", "--db", write("notes.db", "These are no pages.")}, {"notes.db"});

  std::string damaged = read_text(path(database)).value();
  const auto page_at =
      static_cast<std::size_t>(number("SELECT rootpage - 1 FROM sqlite_master WHERE name = 'samples'"));
  damaged.replace(page_at * 4096, 4096, 4096, 'x');
  expect_refusal({"report", "-o", "a.html", "--db", write("damaged.db", damaged)},
                 {"damaged.db", "malformed"});

  fs::create_directory(path("archive"));
  json_of({"export", "-o", "archive/a.db"});
  fs::permissions(path("archive/a.db"), fs::perms::owner_read);
  fs::permissions(path("archive"), fs::perms::owner_read | fs::perms::owner_exec);
  const Outcome outcome = run_without_privilege({"report", "--db", "archive/a.db", "-o", "-"});
  fs::permissions(path("archive"), fs::perms::owner_all);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(between(outcome.out, "<main>", "</main>"), between(page_from(*this), "<main>", "</main>"));
}

TEST_F(Report, ShowsARecordingWithNoMarksAndMarksWithNoChannel) {
  const auto meter = start_meter(steady_meter);
  const auto recorder = start({"record", "--source", source()});
  ASSERT_TRUE(await_rows("readings WHERE channel = 'P1'", 10));
  EXPECT_THAT(section_of(page_from(*this), "answer"),
              HasSubstr("the mean power is 40.0 W on P1 and 7.0 W on P2."));

  ASSERT_EQ(run({"mark", "compiling"}).status, 0);
  ASSERT_TRUE(await_rows("readings WHERE channel = 'P1' AND start_s > (SELECT start_s FROM phases)", 10));
  ASSERT_EQ(recorder->interrupt().status, 0);
  const std::string page = page_from(*this);
  EXPECT_THAT(section_of(page, "warnings"), HasSubstr("--channel"));
  EXPECT_EQ(timeline_in(page)["phases"][0][2], "compiling");
  EXPECT_THAT(section_of(page_from(*this, {"--channel", "P2"}), "answer"),
              HasSubstr("7.00 W during “compiling”"));
  EXPECT_THAT(timeline_in(page_from(*this, {"--recording"}))["phases"], IsEmpty());
}

TEST_F(Report, ComparesCommandsAndNamesOneThatFailed) {
  const auto meter = start_meter(steady_meter);
  const Outcome outcome =
      run({"measure", "--source", source(), "--channel", "P1", "--window", "50ms", "--lag", "30ms",
           "--at-least", "200ms", "--runs", "2", "sleep 0.2", "sleep 0.4", "exit 3"});
  ASSERT_EQ(outcome.status, 1) << outcome.err;
  const std::string page = page_from(*this);
  EXPECT_THAT(section_of(page, "answer"),
              ContainsRegex("“sleep 0.4” takes .* the energy of “sleep 0.2”.*“exit 3” failed in 2 of 2"));
  std::vector<double> joules;
  for (const Json& row :
       csv_in(page, "tasks-" + rows("SELECT host FROM campaigns")[0][0].get<std::string>())) {
    if (row["task"] == "sleep 0.4" && row["figure"] == "joules") {
      joules.push_back(std::stod(row["value"].get<std::string>()));
    }
  }
  const double stored =
      number("SELECT value FROM task_figures WHERE condition = 'sleep 0.4' AND figure = 'joules'");
  EXPECT_THAT(joules, ElementsAre(testing::DoubleNear(stored, 1e-8)));
}

class ReportAlone : public ServiceTest {};

TEST_F(ReportAlone, DescribesTheMachineOfAStoppedCampaignThroughTheService) {
  const std::map<std::string, std::string> files{
      {"class/block/sda/size", "1953125000"},
      {"class/block/sda/device/model", "Spinner 1000  "},

      {"class/block/sda1/size", "1000"},
      {"class/net/eth7/operstate", "up"},
      {"class/net/eth7/speed", "2500"},
      {"class/net/eth7/device/uevent", ""},
      {"class/net/docker0/operstate", "up"},
      {"bus/pci/devices/0000:01:00.0/class", "0x030200"},
      {"bus/pci/devices/0000:01:00.0/uevent", "DRIVER=nvidia\nPCI_ID=10DE:FFFE"},
      {"devices/system/cpu/cpu0/cpufreq/scaling_governor", "schedutil"}};
  for (const auto& [name, text] : files) {
    write("sys/" + name, text + "\n");
  }
  environment.push_back("WATTBENCH_SYSFS=" + path("sys").string());
  start_service();
  start_sending();
  ASSERT_TRUE(await_frames(5));
  call("POST /v1/campaigns", short_plan(100));
  ASSERT_TRUE(await_rows("phases WHERE block = 3"));
  ASSERT_EQ(run({"stop"}).status, 0);
  ASSERT_TRUE(await_rows("campaigns WHERE status = 'stopped'"));

  const std::string page = page_from(*this);
  EXPECT_THAT(section_of(page, "answer"),
              ContainsRegex("ended as stopped.*It draws (49|5[0-9])\\.[0-9] W at idle"));
  EXPECT_THAT(
      section_of(page, "machines"),
      ContainsRegex(">schedutil<.*>Spinner 1000, 1 TB<.*>eth7, 2.5 Gbit/s<.*>PCI 10DE:FFFE, driver nvidia<"));
  EXPECT_GE(timeline_in(page)["phases"].size(), 5);
}

}  // namespace
}  // namespace wattbench::test
