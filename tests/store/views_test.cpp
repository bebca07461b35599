#include <fmt/core.h>

#include "base/text/text.hpp"
#include "store/connection/schema.hpp"
#include "store/transfer/views.hpp"
#include "tests/support/sandbox.hpp"
#include "tests/support/stored_rig.hpp"

namespace wattbench::test {
namespace {

class Views : public Sandbox {
 protected:
  Views() { database = "lab.db"; }

  [[nodiscard]] std::string example(const std::string& language) const {
    const std::size_t fence = manual.find("```" + language + "\n");
    const std::size_t start = manual.find('\n', fence);
    return manual.substr(start, manual.find("```", start) - start);
  }

  void expect_reproduced(const std::string& query) const {
    const Json phases = rows(query);
    EXPECT_EQ(phases.size(), number("SELECT count(*) FROM phase_power"));
    EXPECT_FALSE(phases.empty());
    for (const Json& phase : phases) {
      EXPECT_NEAR(phase[2], phase[3], 1e-9) << phase;
    }
  }

  const std::string manual = read_text(PROJECT_FOLDER "/docs/database.md").value();
};

TEST_F(Views, ReproduceTheWattsOfASummedCalibratedChannelThatWarmsUp) {
  StoredRig rig(path(database), {"rig", "boot"});
  rig.run_whole(40s);
  ASSERT_GE(
      number("SELECT count(*) FROM phase_power JOIN phases USING (phase_id) WHERE used_from_s > start_s + 1"),
      6);
  expect_reproduced(example("sql"));
  // By time alone, too.
  expect_reproduced(R"(
    SELECT w.phase_id, w.condition, watts, 2 * avg(value) FROM phases p JOIN phase_power w ON w.phase_id = p.phase_id, readings r
    WHERE r.start_s >= used_from_s AND r.end_s <= p.end_s GROUP BY w.phase_id)");
}

TEST_F(Views, ReproduceTheWattsOfImportsAlsoWhereTheyShareReadings) {
  const std::string data = TEST_DATA "/h200-dithered/";
  const Words import{"import", data + "readings.csv", "--phases", data + "phases.csv", "--db", database};
  const auto import_with = [&](Words options) {
    options.insert(options.begin(), import.begin(), import.end());
    json_of(options);
  };
  import_with({"--channel", "average_w", "--window", "1s", "--lag", "30ms"});
  expect_reproduced(example("sql"));

  import_with({"--channel", "instant_w", "--window", "25ms"});
  expect_reproduced(example("sql"));
}

TEST_F(Views, ReproduceTheWattsOfUnevenLogsOfChangesAndOfCounters) {
  const std::string cases = TEST_DATA "/field-cases/";
  for (const char* name : {"01-on-change", "02-uneven-polling", "03-load-then-rest", "04-kwh-counter"}) {
    json_of({"import", cases + name + ".csv", "--db", database});
  }
  json_of({"import", cases + "01-on-change.csv", "--phases", cases + "01-on-change-phases.csv", "--db",
           database});
  std::string spiky = "time_s,power_w\n";
  for (int row = 0; row < 60; ++row) {
    const int time_s = row < 30 ? row / 2 : row - 15;
    spiky += fmt::format("{},{}\n", time_s, row == 40 ? 65535 : (row < 30 ? 90 : 50) + row % 3);
  }
  json_of({"import", write("spiky.csv", spiky), "--db", database});
  EXPECT_EQ(number("SELECT count(*) FROM phase_power"), 7);
  expect_reproduced(example("sql"));
}

TEST_F(Views, ReproduceTheWattsWhereAWarmUpEndsAmongReadingsOfOneTime) {
  std::string readings = "time_s,power_w\n";
  for (int row = 0; row < 1200; ++row) {
    readings += fmt::format("{},{}\n", row / 7, (row < 100 ? 30 : 50) + row * 7919 % 3);
  }
  json_of({"import", write("coarse.csv", readings), "--phases",
           write("p.csv", "start_s,end_s,condition\n-1,171,cpu\n"), "--window", "1s", "--db", database});
  ASSERT_LT(number("SELECT readings_used FROM phase_power"), 1150);
  expect_reproduced(example("sql"));
}

TEST_F(Views, AreAllInTheManualWhoseExamplesRun) {
  StoredRig rig(path(database), {"rig", "boot"});
  rig.run_whole();
  for (const std::string& view : public_views()) {
    EXPECT_THAT(manual, testing::ContainsRegex(
                            fmt::format("`{}` [^\n]* `{}`", view, join(columns_of(rig.database, view)))));
  }
  const std::string watts =
      fmt::format("{}", number("SELECT round(watts, 2) FROM profile WHERE condition = 'a+b'"));
  for (const auto& [language, program] :
       {std::pair{"sh", "sh"}, {"python", "/usr/bin/python3"}, {"r", "Rscript"}}) {
    const Outcome outcome = launch(program, {write("example", example(language))})->wait();
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, testing::ContainsRegex("a\\+b[ ,]+" + watts)) << language;
  }
}

}  // namespace
}  // namespace wattbench::test
