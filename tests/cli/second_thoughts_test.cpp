// What can be asked of a campaign afterwards. The campaigns are imports of made-up watts.
#include <fmt/core.h>

#include <cmath>

#include "tests/support/sandbox.hpp"
#include "tests/support/warnings.hpp"

namespace wattbench::test {
namespace {

class Afterwards : public Sandbox {
 protected:
  /// Four blocks, each 0.1 W above the last. `cells` gives the columns after `power_w`.
  Json import_blocks(const std::map<std::string, double>& watts, const std::string& titles = "",
                     const std::function<std::string(const std::string&, double)>& cells = {}) const {
    std::string readings = "time_s,power_w" + titles + "\n";
    std::string phases = "start_s,end_s,condition,block\n";
    int second = 0;
    for (int block = 1; block <= 4; ++block) {
      for (const auto& [condition, level_w] : watts) {
        phases += fmt::format("{},{},{},{}\n", second, second + 4, condition, block);
        for (const double wobble_w : {0.11, -0.11, 0.07, -0.07}) {
          const double reading_w = level_w + 0.1 * block + wobble_w + 0.01 * (second / 4 * 7 % 5);
          readings +=
              fmt::format("{},{:.2f}{}\n", ++second, reading_w, cells ? cells(condition, reading_w) : "");
        }
      }
    }
    return json_of({"import", write("r.csv", readings), "--phases", write("p.csv", phases), "--window", "1s",
                    "--channel", "power_w"});
  }

  /// Three loads that add up behind a supply whose input is 10 + 1.5 x - 0.002 x^2.
  Json import_behind_supply() const {
    const auto input_w = [](double output_w) { return 10 + 1.5 * output_w - 0.002 * output_w * output_w; };
    const std::map<std::string, double> outputs_w{{"idle", 30}, {"a", 50},    {"b", 80},   {"c", 130},
                                                  {"a+b", 100}, {"a+c", 150}, {"b+c", 180}};
    std::map<std::string, double> watts;
    for (const auto& [condition, output_w] : outputs_w) {
      watts[condition] = input_w(output_w);
    }
    return import_blocks(watts, ",board_w", [&](const std::string& condition, double /*watts*/) {
      return fmt::format(",{}", outputs_w.at(condition));
    });
  }

  static Json first_cause(const Json& results, const std::string& condition) {
    return row_of(results["superposition"], condition)["causes"].at(0);
  }
};

TEST_F(Afterwards, AnotherGainOrALeftOutBlockIsSaidAndNotStored) {
  const Json first = import_blocks({{"idle", 40}, {"a", 60}});
  const Json second = json_of({"results", "--gain", "2", "--without-block", "1,4"});
  EXPECT_NEAR(row_of(second["profile"], "a")["rise_w"], 40, 0.1);
  EXPECT_EQ(second["blocks"], 2);
  EXPECT_EQ(second["changes"], Json::parse(R"(["a gain of 2", "without block 1", "without block 4"])"));
  EXPECT_THAT(run({"results", "--margin", "2W"}).err,
              HasSubstr("a margin of 0 % and at least 2 W in place of 5 %"));
  EXPECT_THAT(run({"results", "--gain", "2", "--format", "latex"}).out, HasSubstr("a gain of 2"));
  EXPECT_EQ(json_of({"results"}), first);
  expect_refusal({"results", "--without-block", "9"}, {"no block 9"});
  expect_refusal({"results", "--gain", "0"}, {"--gain"});
}

TEST_F(Afterwards, TwoCampaignsAreComparedWithIntervals) {
  import_blocks({{"idle", 40}, {"a", 60}, {"b", 50}, {"a+b", 70}});
  import_blocks({{"idle", 35}, {"a", 58}, {"b", 45}, {"a+b", 60}, {"c", 36}});
  const Json against = json_of({"results", "2", "--against", "1"})["against"];
  const Json load = row_of(against["profile"], "a");
  EXPECT_NEAR(load["difference_w"], -2, 0.05);
  EXPECT_NEAR(load["interval_w"][1].get<double>() - load["interval_w"][0].get<double>(), 0.45, 0.1);
  EXPECT_NEAR(load["rise_difference_w"], 3, 0.05);
  EXPECT_NEAR(row_of(against["superposition"], "a+b")["difference_w"], -8, 0.1);
  EXPECT_THAT(warning_of(against, "unmatched_conditions")["subjects"].get<Words>(), testing::Contains("c"));
  EXPECT_THAT(run({"results", "--against", "1"}).out, HasSubstr("Campaign 2 less campaign 1"));
  expect_refusal({"results", "--against", "2"}, {"same campaign"});
}

TEST_F(Afterwards, AComparisonKeepsTheOtherCampaignsWarnings) {
  json_of({"import", write("bare.csv", "1,40\n2,41\n3,40\n")});
  import_blocks({{"all", 40}});
  EXPECT_THAT(warning_codes(json_of({"results", "2", "--against", "1"})["against"]),
              testing::Contains("unit_assumed"));
}

TEST_F(Afterwards, ASupplysCurveIsFoundGivenOrFitted) {
  const Json plain = import_behind_supply();
  EXPECT_EQ(first_cause(plain, "b+c")["cause"], "supply curvature");
  EXPECT_THAT(first_cause(plain, "b+c")["evidence"],
              HasSubstr("meter's own non-linearity cannot be ruled out"));
  const std::string points = write("psu.txt", "in out\n53.2 30\n80 50\n140 100\n190 150\n230 200\n");
  for (const std::string& curve : Words{"10.25,1.5,-0.002", points, "fit:board_w"}) {
    const Json row = row_of(json_of({"results", "--supply-curve", curve})["superposition"], "b+c");
    EXPECT_EQ(row["verdict"], "not additive");
    EXPECT_EQ(row["behind_supply"]["verdict"], "additive") << curve;
    EXPECT_NEAR(row["causes"][0]["watts"], -20, 4) << curve;
    EXPECT_THAT(row["causes"][0]["evidence"], HasSubstr("cannot be ruled out"));
  }
  expect_refusal({"results", "--supply-curve", "fit"}, {"built-in sensor"});
  expect_refusal({"results", "--supply-curve", "0,1,-0.01"}, {"never rises to"});
  expect_refusal({"results", "--supply-curve", write("psu.txt", "53 30\n80 fifty\n")}, {"line 2"});
  expect_refusal({"results", "--supply-curve", write("psu.txt", "in,out\n#DIV/0!,30\n80,50\n")}, {"line 2"});
  expect_refusal({"results", "--supply-curve", write("psu.txt", "53,30\n1e308 kW,50\n")}, {"line 2"});
}

TEST_F(Afterwards, ThePower9PointsGiveTheirPublishedCurve) {
  const std::string file = SHARED_DATA "/power9-psu-curve/input_vs_occ_reported_sum.dat";
  if (!std::filesystem::exists(file)) {
    GTEST_SKIP() << file << " is absent";
  }
  const Json curve = json_of({"calibrate", "--supply-curve", file})["supply_curve"];
  EXPECT_NEAR(curve["c0_w"], 17.434489857, 1e-6);
  EXPECT_NEAR(curve["c1"], 1.467561760, 1e-8);
  EXPECT_NEAR(curve["c2_per_w"], -0.000289117207, 1e-11);
  EXPECT_NEAR(curve["mean_error_w"], 1.713, 0.001);
}

TEST_F(Afterwards, AFilesOtherColumnsAreEvidenceOfCauses) {
  const std::map<std::string, double> watts{{"idle", 40}, {"a", 70}, {"b", 60}, {"a+b", 80}};
  const Json hot =
      import_blocks(watts, ",clock_mhz,temperature_c", [](const std::string& condition, double /*watts*/) {
        return condition == "a+b" ? ",2400,99" : ",3000,70";
      });
  EXPECT_EQ(first_cause(hot, "a+b")["evidence"],
            "the clock was 2400 MHz together and 3000 MHz alone, at 99 C against 70 C");
  const Json apparent =
      import_blocks(watts, ",mains_v,current_a", [](const std::string& /*condition*/, double reading_w) {
        return fmt::format(",230,{}", reading_w / 230);
      });
  EXPECT_EQ(first_cause(apparent, "a+b")["cause"], "apparent power");
  EXPECT_EQ(first_cause(import_blocks(watts), "a+b")["cause"], "unexplained");
  EXPECT_THAT(run({"results"}).out,
              HasSubstr("Why a+b does not add up against idle:\n  -10.0 W  unexplained"));
}

TEST_F(Afterwards, ACauseIsNamedOnlyOnEvidenceOfItsOwn) {
  const auto cause_with = [&](const std::string& titles, const std::map<std::string, std::string>& cells,
                              double together_w = 80) {
    const Json results = import_blocks({{"idle", 40}, {"cpu", 70}, {"disk", 60}, {"cpu+disk", together_w}},
                                       titles, [&](const std::string& condition, double /*watts*/) {
                                         return cells.at(cells.contains(condition) ? condition : "");
                                       });
    return first_cause(results, "cpu+disk")["cause"];
  };
  EXPECT_EQ(cause_with(",clock_mhz", {{"", ",3800"}, {"disk", ",4500"}}), "unexplained");
  EXPECT_EQ(cause_with(",clock_mhz", {{"", ",800"}, {"cpu", ",3800"}, {"cpu+disk", ",3000"}}), "throttling");
  EXPECT_EQ(cause_with(",clock_mhz", {{"", ",3800"}, {"cpu+disk", ",3000"}}, 100), "unexplained");
  EXPECT_EQ(cause_with(",temperature_c", {{"", ",72"}, {"cpu+disk", ",100"}}), "throttling");
  const Json direct_current =
      import_blocks({{"idle", 40}, {"a", 70}, {"b", 60}, {"a+b", 80}}, ",supply_v,current_a",
                    [](const std::string& /*condition*/, double reading_w) {
                      return fmt::format(",12,{}", reading_w / 12);
                    });
  EXPECT_EQ(first_cause(direct_current, "a+b")["cause"], "unexplained");
  const Json capped =
      import_blocks({{"idle", 40}, {"a", 120}, {"b", 110}, {"c", 90}, {"a+b", 140}, {"a+c", 140}});
  EXPECT_THAT(first_cause(capped, "a+c")["evidence"], HasSubstr("power cap"));
  const Json shared = import_blocks({{"idle", 80},
                                     {"awake", 81},
                                     {"awake.gpu", 121},
                                     {"cpu", 101},
                                     {"gpu.compute", 221},
                                     {"gpu.memory", 321},
                                     {"cpu+gpu.compute+gpu.memory", 441}});
  EXPECT_EQ(first_cause(shared, "cpu+gpu.compute+gpu.memory")["cause"], "cost of waking");
  EXPECT_NEAR(first_cause(shared, "cpu+gpu.compute+gpu.memory")["watts"], -42, 0.2);
}

TEST_F(Afterwards, AStepCoarserThanTheLastDigitGivesNoFalseVerdict) {
  // The true watts add up, and only their rounding does not.
  const auto import_steps = [&](const std::map<std::string, double>& watts, double step_w, double wobble_w) {
    return json_of({"results", "--window", "1s", "--channel", "coarse_w",
                    import_blocks(watts, ",coarse_w",
                                  [&, row = 0](const std::string& condition, double /*watts*/) mutable {
                                    return fmt::format(
                                        ",{}", step_w * std::round((watts.at(condition) +
                                                                    (++row % 37 == 0 ? wobble_w : 0)) /
                                                                   step_w));
                                  })["campaign"]
                        .dump()});
  };
  const std::map<std::string, double> desktop_w{{"idle", 104}, {"a", 136}, {"b", 126}, {"a+b", 158}};
  const Json tens = import_steps(desktop_w, 10, -4);
  EXPECT_EQ(tens["meter"]["resolution_w"], 10);
  EXPECT_EQ(tens["superposition"][0]["needs_finer_meter"], true);
  EXPECT_EQ(warning_of(import_steps(desktop_w, 10, 0), "step_suspected")["step_w"], 10);
  const Json halves = import_steps({{"idle", 3.2}, {"a", 4.8}, {"b", 3.8}, {"a+b", 5.4}}, 0.5, 0);
  EXPECT_EQ(halves["superposition"][0]["verdict"], "inconclusive");
  EXPECT_EQ(import_steps({{"idle", 45}, {"a", 75}, {"b", 65}, {"a+b", 96}}, 1,
                         0)["superposition"][0]["needs_finer_meter"],
            true);
}

TEST_F(Afterwards, PredictionsAndComparisonsKeepTheirCaveats) {
  import_blocks({{"idle", 45},
                 {"a", 95},
                 {"b", 85},
                 {"c", 75},
                 {"a+b", 135},
                 {"a+c", 125},
                 {"b+c", 115},
                 {"a+b+c", 140}});
  EXPECT_THAT(json_of({"predict", "a+b+c"})["extrapolations"].dump(),
              testing::AllOf(HasSubstr("measured at 140"), HasSubstr("power cap")));
  import_blocks({{"idle", -45}, {"a", -95}}, ",other_w",
                [](const std::string& /*condition*/, double /*watts*/) { return ",7"; });
  EXPECT_THAT(run({"predict", "a"}).err, HasSubstr("negative"));
  EXPECT_THAT(run({"results", "--against", "1"}).err, HasSubstr("different meters"));
  EXPECT_THAT(run({"results", "--channel", "other_w"}).err,
              HasSubstr("given at the import, for channel power_w"));
}

TEST_F(Afterwards, AMixIsPredictedFromCurvesAndInteractions) {
  // Waking costs 5 W, and the pair loses 0.005 of the product of its rises.
  import_blocks({{"idle", 40},
                 {"awake", 45},
                 {"cpu@20%", 65},
                 {"cpu@40%", 80},
                 {"cpu@80%", 100},
                 {"disk@50MB/s", 50},
                 {"disk@100MB/s", 55},
                 {"net@1Gbit/s", 48},
                 {"cpu@40%+disk@100MB/s", 88.25}});
  const Json inside = json_of({"predict", "cpu@30% + disk@80MB/s"});
  EXPECT_NEAR(inside["watts"], 45.27 + 27.5 + 8 - 0.005 * 27.5 * 8, 0.1);
  EXPECT_LT(inside["interval_w"][0], inside["watts"]);
  EXPECT_EQ(inside["extrapolated"], false);
  EXPECT_NEAR(row_of(inside["held_out"], "cpu@40%+disk@100MB/s")["predicted_w"], 90.27, 0.1);
  EXPECT_NEAR(row_of(inside["held_out"], "cpu@40%")["predicted_w"], 76.94, 0.1);

  const Json outside = json_of({"predict", "cpu@100%", "cpu@20%+net@125MB/s", "--from", "1"})["predictions"];
  EXPECT_THAT(outside[0]["extrapolations"].dump(), HasSubstr("above the highest level"));
  EXPECT_THAT(outside[1]["extrapolations"].dump(), HasSubstr("never measured as a pair"));
  EXPECT_THAT(run({"predict", "cpu@100%"}).out,
              testing::AllOf(HasSubstr("extrapolated"), HasSubstr("the model missed them by")));
  expect_refusal({"predict", "gpu@10%"}, {"was not measured", "cpu@20%"});
  expect_refusal({"predict", "disk@30%"}, {"cannot be compared"});
  expect_refusal({"predict", "cpu"}, {"needs a level"});
}

}  // namespace
}  // namespace wattbench::test
