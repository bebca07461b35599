// `model fit`, `model show` and `model evaluate`, on tables.
#include <fmt/core.h>

#include <algorithm>

#include "base/text/text.hpp"
#include "tests/support/sandbox.hpp"

namespace wattbench::test {
namespace {

class ModelCommand : public Sandbox {
 protected:
  /// Rows of a made-up machine that costs 10 W for each busy thread and 2 W for 100 MB/s read.
  static std::string made_up_rows(const std::string& prefix, double idle_w) {
    std::string rows = fmt::format("{}idle,0,{},0,0\n", prefix, idle_w);
    for (int mix = 0; mix < 4; ++mix) {
      for (int level = 1; level <= 4; ++level) {
        const double threads = 0.5 * level * (4 - mix);
        const double bytes_per_s = 1e8 * level * mix;
        rows += fmt::format("{}mix {},{},{},{},{:.0f}\n", prefix, mix, level,
                            idle_w + 10 * threads + 2e-8 * bytes_per_s, threads, bytes_per_s);
      }
    }
    return rows;
  }

  const std::string titles = "group,t_s,watts,cpu.busy_threads,disk.sda.read_bytes_per_s\n";
  const std::string table = write("table.csv", titles + made_up_rows("", 50.5));
};

TEST_F(ModelCommand, AFittedModelIsShownInAPersonsTerms) {
  ASSERT_EQ(run({"model", "fit", table, "-o", "m.json"}).status, 0);
  const std::string shown = run({"model", "show", "m.json"}).out;
  EXPECT_THAT(shown, testing::ContainsRegex("idle +50\\.5"));
  EXPECT_THAT(shown, testing::ContainsRegex("cpu\\+memory +10\\.0+ +busy thread"));
  EXPECT_THAT(shown, testing::ContainsRegex("disk +2\\.00 +100 MB/s read"));
  const Json json = json_of({"model", "show", "m.json"});
  EXPECT_NEAR(json["terms"][1]["cost_w"], 2, 0.01);
  EXPECT_LT(json["mean_error"], 0.001);
  expect_refusal({"model", "fit", table, "-o", "m.json"}, {"--force"});
}

TEST_F(ModelCommand, AGroupsErrorIsTheMeanOverItsRows) {
  json_of({"model", "fit", table, "-o", "m.json"});
  // The model gives 60.5 W for each row.
  write("new.csv", titles + "a,0,55,1,0\na,1,66,1,0\nb,0,121,1,0\nb,1,,1,0\n");
  const Json errors = json_of({"model", "evaluate", "m.json", "new.csv"});
  const Json& first = errors["groups"][0];
  EXPECT_EQ(first["group"], "a");
  EXPECT_NEAR(first["measured_w"], 60.5, 1e-9);
  EXPECT_NEAR(first["predicted_w"], 60.5, 0.01);
  const double first_error = (5.5 / 55 + 5.5 / 66) / 2;
  EXPECT_NEAR(first["error"], first_error, 1e-3);
  EXPECT_NEAR(errors["mean_error"], (first_error + 0.5) / 2, 1e-3);
  EXPECT_NEAR(errors["worst_error"], 0.5, 1e-3);

  EXPECT_NEAR(json_of({"model", "evaluate", "m.json", "new.csv", "--average", "2s"})["groups"][0]["error"], 0,
              1e-3);
  EXPECT_THAT(run({"model", "evaluate", "m.json", "new.csv"}).err, HasSubstr("Left out 1 row"));
}

TEST_F(ModelCommand, EachMachineIsFittedApartOnTheChosenInputs) {
  write("two.csv", "machine," + titles + made_up_rows("small,", 20) + made_up_rows("large,", 200));
  const Json errors = json_of({"model", "evaluate", "two.csv"});
  EXPECT_EQ(errors["groups"].size(), 10);
  EXPECT_EQ(errors["groups"][5]["machine"], "large");
  EXPECT_LT(errors["worst_error"], 0.005);
  EXPECT_GT(json_of({"model", "evaluate", "two.csv", "--inputs", "cpu.busy_threads"})["worst_error"], 0.1);

  expect_refusal({"model", "fit", "two.csv", "-o", "m.json"}, {"2 machines", "--machine"});
  EXPECT_EQ(json_of({"model", "fit", "two.csv", "--machine", "large", "-o", "m.json"})["idle_w"], 200);
}

TEST_F(ModelCommand, ATableFromASpreadsheetGivesTheSameErrors) {
  std::string saved =
      "\xEF\xBB\xBFMeasurements of "
      "May\r\n\r\nNotes;Group;t_s;Watts;CPU.busy_threads;disk.sda.read_bytes_per_s;spare\r\n";
  for (std::string line : split(trim(made_up_rows("fine,", 50.5)), '\n')) {
    std::ranges::replace(line, ',', ';');
    std::ranges::replace(line, '.', ',');
    saved += line + ";\r\n";
  }
  json_of({"model", "fit", table, "-o", "m.json"});
  EXPECT_EQ(json_of({"model", "evaluate", "m.json", write("saved.csv", saved)}),
            json_of({"model", "evaluate", "m.json", table}));
  EXPECT_EQ(json_of({"model", "evaluate", "saved.csv"}), json_of({"model", "evaluate", table}));
}

TEST_F(ModelCommand, ASpreadsheetsTotalIsNoWorkload) {
  const auto summed =
      write("summed.csv", titles + made_up_rows("", 50.5) + "Total,40,1478.5,50,6000000000\n");
  EXPECT_THAT(run({"model", "fit", summed, "-o", "m.json"}).err, HasSubstr("as a summary"));
  EXPECT_EQ(json_of({"model", "evaluate", summed}), json_of({"model", "evaluate", table}));
}

TEST_F(ModelCommand, BadInputIsRefusedWithItsCause) {
  const auto expect_table_refused = [this](const std::string& text, const Words& causes) {
    expect_refusal({"model", "fit", write("bad.csv", text), "-o", "m.json"}, causes);
  };
  expect_table_refused(titles + "a,0,50,1,0\nb,0,60,2,0\n", {"bad.csv", "too few groups", "at least 3"});
  expect_table_refused("name,power\na,1\n", {"`group` and `watts`"});
  expect_table_refused(titles + "a,0,50,1,0\nb,0,high,2,0\n", {"line 3", "high"});
  expect_table_refused(titles + "a,0,50,1,0\nb,0,60,l,0\nc,0,70,3,0\n", {"line 3", "cpu.busy_threads"});
  expect_table_refused(titles + "a,0,50,1,1 00 000\nb,0,60,2,2 000\nc,0,70,3,3'000\n",
                       {"line 2", "plain number", "1 00 000"});
  expect_table_refused(titles + "a,0,0,1,0\n", {"line 2", "above zero"});
  expect_table_refused("group,watts\na,1\nb,2\nc,3\n", {"at least one input"});
  EXPECT_FALSE(std::filesystem::exists(path("m.json")));
  expect_refusal({"model", "evaluate", table, "--inputs", "watts"},
                 {"no column for the input", "cpu.busy_threads"});
  expect_refusal({"model", "fit", table}, {"-o"});
  expect_refusal({"model", "show", write("cut.json", "{\"format\":")}, {"cut.json", "not valid JSON"});
}

TEST_F(ModelCommand, SyntheticLoadsOnARealGpuPredictItsApplications) {
  const std::string data = TEST_DATA "/h100-counters/";
  const double stated = json_of({"model", "fit", data + "loads.csv", "-o", "m.json"})["stated_error"];
  const Json errors = json_of({"model", "evaluate", "m.json", data + "applications.csv"});
  const Json& groups = errors["groups"];
  const auto covered = std::count_if(groups.begin(), groups.end(),
                                     [&](const Json& group) { return group["error"] <= stated; });
  fmt::print("mean error {:.1f} %, worst {:.1f} %; the stated {:.1f} % covers {} of {}\n",
             100 * errors["mean_error"].get<double>(), 100 * errors["worst_error"].get<double>(),
             100 * stated, covered, groups.size());
  EXPECT_LE(errors["mean_error"], 0.1);
  EXPECT_LE(stated, 0.25);
  EXPECT_GE(covered, 12);
}

TEST_F(ModelCommand, TheStatedErrorOfThePlanModelCoversARealGpusApplications) {
  const std::string data = TEST_DATA "/h200-counters/";
  const double stated = json_of({"model", "fit", data + "loads.csv", "-o", "m.json"})["stated_error"];
  const Json errors = json_of({"model", "evaluate", "m.json", data + "applications.csv"});
  const Json& groups = errors["groups"];
  ASSERT_EQ(groups.size(), 37);
  EXPECT_LE(errors["mean_error"], 0.1);
  EXPECT_LE(stated, 0.25);
  EXPECT_GE(std::count_if(groups.begin(), groups.end(),
                          [&](const Json& group) { return group["error"] <= stated; }),
            34);
  const Json model = json_of({"model", "show", "m.json"});
  for (const Json& term : model["terms"]) {
    EXPECT_EQ(term["inputs"].size(), 1) << "the card's clock hardly moved, so it explains nothing";
  }
}

TEST_F(ModelCommand, AMachineThatWasNeverIdleIsRefused) {
  const std::string table =
      write("busy.csv", "group,watts,cpu.busy_threads\nidle,108,1.8\ncpu,112,1.95\nmemory,115,2\n");
  expect_refusal({"model", "fit", table, "-o", "m.json"}, {"1.8 threads", "other programs"});
}

struct PublicTrace {
  const char* name;
  const char* file;
  Words options;
  double most_error;
};

class PublicTraces : public Workspace, public testing::TestWithParam<PublicTrace> {};

TEST_P(PublicTraces, GroupsThatAreLeftOutArePredicted) {
  const std::string file = SHARED_DATA "/power-traces/" + std::string(GetParam().file);
  if (!std::filesystem::exists(file)) {
    GTEST_SKIP() << file << " is absent";
  }
  Words arguments{"model", "evaluate", file};
  arguments.insert(arguments.end(), GetParam().options.begin(), GetParam().options.end());
  const Json errors = json_of(arguments);
  fmt::print("{}: mean error {:.2f} %, worst {:.1f} %\n", GetParam().name,
             100 * errors["mean_error"].get<double>(), 100 * errors["worst_error"].get<double>());
  EXPECT_LE(errors["mean_error"], GetParam().most_error);
}

INSTANTIATE_TEST_SUITE_P(
    Each, PublicTraces,
    testing::Values(
        PublicTrace{"bsc", "bsc.csv", {"--inputs=cpu_pct,disk_read,disk_write,net_in,net_out"}, 0.07},
        PublicTrace{"bsc_pmu",
                    "bsc.csv",
                    {"--inputs=cpu_pct,disk_read,disk_write,net_in,net_out,cycles,instructions,llc_misses"},
                    0.07},
        PublicTrace{"kepler", "kepler.csv", {"--inputs=cpu_time,cycles,instructions,llc_misses"}, 0.05},
        PublicTrace{"kepler_rapl", "kepler.csv", {"--inputs=rapl_package_w,rapl_dram_w"}, 0.022},
        PublicTrace{"odroid", "odroid.csv", {"--inputs=cpu_pct,mhz,cycles,instructions,l2_access"}, 0.08},
        PublicTrace{
            "gemini", "gemini.csv", {"--inputs=rapl_package_w,rapl_dram_w,gpu_w", "--average=10s"}, 0.03}),
    [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace wattbench::test
