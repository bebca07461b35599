// What commands print and write must agree with what they did.
#include <fmt/core.h>

#include <regex>

#include "base/text/text.hpp"
#include "tests/support/report_rig.hpp"

namespace wattbench::test {
namespace {

class Agreement : public Report {
 protected:
  /// Measures two commands on the virtual meter. Their own clocks claim very uneven times.
  Json measure_uneven_commands() const {
    const auto meter = start_meter("period = '50ms'\n");
    const auto command = [](const char* counter, const char* first_s, const char* second_s) {
      return fmt::format(
          "sleep 0.3; if [ -e {0} ]; then s={2}; else s={1}; fi; touch {0}; "
          "printf 'seconds %s\\nthreads 4\\nsteady 2.9000%s\\n' $s ${{s#0.}} > $WATTBENCH_METRICS",
          counter, first_s, second_s);
    };
    return json_of({"measure", "--source", source(), "--channel", "P1", "--window", "50ms", "--at-least",
                    "100ms", "--runs", "2", command("a", "0.25", "0.28"), command("b", "0.2", "0.1")});
  }

  static void expect_no_empty_interval(const std::string& text) {
    const std::regex interval(R"((-?\d+(?:\.\d+)?) to (-?\d+(?:\.\d+)?))");
    std::size_t count = 0;
    for (std::sregex_iterator match(text.begin(), text.end(), interval); match != std::sregex_iterator();
         ++match, ++count) {
      EXPECT_LT(std::stod((*match)[1]), std::stod((*match)[2])) << match->str();
    }
    EXPECT_GT(count, 4);
  }
};

TEST_F(Agreement, TimesEnergiesAndRatiosHavePositiveIntervalsWithSomeWidth) {
  const Json figures = measure_uneven_commands()["tasks"][1]["figures"];
  for (const char* name : {"seconds", "watts", "joules"}) {
    EXPECT_GT(figures[name]["interval"][0], 0) << name;
    EXPECT_GT(figures[name]["ratio_interval"][0], 0) << name;
  }
  EXPECT_NEAR(figures["seconds"]["value"], 0.15, 1e-9);
  EXPECT_EQ(figures["threads"]["interval"], nullptr);
  expect_no_empty_interval(run({"results"}).out);
  expect_no_empty_interval(section_of(page_from(*this), "tasks"));
}

TEST_F(Agreement, PredictUsesTheLatestCampaignThatMeasuredItsLoads) {
  import_machine({"rig"});
  measure_uneven_commands();
  import_machine({.host = "rig", .rises_w = {{"memory@50%", 10}, {"net@100Mbit/s", 3}}});
  const Json prediction = json_of({"predict", "cpu@50%+disk@40MB/s"});
  EXPECT_EQ(prediction["campaign"], 1);
  EXPECT_NEAR(prediction["watts"], 45 + 30 + 6, 0.5);
  EXPECT_EQ(json_of({"predict", "memory@25%"})["campaign"], 3);
  expect_refusal({"predict", "gpu@50%"}, {"gpu"});
  // Another machine's campaign never stands in.
  import_machine({"other"});
  expect_refusal({"predict", "memory@25%"}, {"was not measured"});
}

TEST_F(Agreement, AFileIsNotWrittenUnderAnotherFormatsName) {
  import_machine({"rig"});
  for (const char* name : {"x.pdf", "x.tex", "x.csv", "x.html.gz"}) {
    expect_refusal({"report", "-o", name}, {name, "HTML"});
    EXPECT_FALSE(std::filesystem::exists(path(name)));
  }
  for (const char* name : {"x.HTM", "page", "tmp.Xk3f", "/dev/null"}) {
    EXPECT_EQ(run({"report", "-o", name}).status, 0) << name;
  }
  std::filesystem::copy(TEST_DATA "/formats/1/wattbench.db", path("models.db"));
  expect_refusal({"map", "export", "--db", "models.db", "-o", "rows.json"}, {"rows.json", "CSV"});
  EXPECT_FALSE(std::filesystem::exists(path("rows.json")));
}

TEST_F(Agreement, OutputThatCannotBeWrittenFailsEveryCommand) {
  import_machine({"rig"});
  import_machine({"other"});
  ASSERT_EQ(run({"export", "-o", "copy.db"}).status, 0);
  std::vector<std::string> commands{"wattbench results",
                                    "wattbench results --json",
                                    "wattbench results --format latex",
                                    "wattbench results 2 --against 1",
                                    "wattbench predict cpu@25%",
                                    "wattbench list",
                                    "wattbench status",
                                    "wattbench merge copy.db",
                                    "wattbench report -o -",
                                    "wattbench export --table profile -o -",
                                    "wattbench simulate --for 10ms",
                                    "wattbench --help",
                                    "wattbench run --help",
                                    "wattbench --version",
                                    "wattbenchd --version",
                                    "wattbench-load --help"};
  if (!find_on_path("wattbench-features").empty()) {
    commands.emplace_back("wattbench-features --version");
  }
  for (const std::string& command : commands) {
    const Outcome outcome = launch("sh", {"-c", command + " > /dev/full"})->wait();
    EXPECT_EQ(outcome.status, 1) << command;
    EXPECT_THAT(outcome.err, HasSubstr("cannot write")) << command;
  }
}

}  // namespace
}  // namespace wattbench::test
