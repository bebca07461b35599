// Each folder of tests/data/formats has a database as a release wrote it, and what that release made of it.
// Version 0.2.0 wrote `1` from the command line, and `1_service` through the service.
// Later versions may add to those answers, and must keep them.
#include <fmt/core.h>

#include <cmath>
#include <set>

#include "base/text/text.hpp"
#include "domain/campaign/enum_names.hpp"
#include "tests/support/sandbox.hpp"

namespace wattbench::test {
namespace {

/// Version 0.2.0 let the interval of a time, an energy or a speed reach below zero.
bool is_impossible_interval(const Json& expected, const std::string& where) {
  return where.ends_with(".interval") && !where.ends_with("joules_above_idle.interval") &&
         expected.is_array() && expected.at(0) < 0;
}

/// Objects may have gained keys. Numbers may differ as another compiler's arithmetic would make them.
void expect_kept(const Json& expected, const Json& found, const std::string& where) {
  if (is_impossible_interval(expected, where)) {
    EXPECT_GT(found.at(0), 0) << where;
    EXPECT_GT(found.at(1), expected.at(1)) << where;
  } else if (expected.is_object() && found.is_object()) {
    for (const auto& [key, value] : expected.items()) {
      expect_kept(value, found.value(key, Json("(missing)")), fmt::format("{}.{}", where, key));
    }
  } else if (expected.is_array() && found.is_array() && expected.size() == found.size()) {
    for (std::size_t place = 0; place < expected.size(); ++place) {
      expect_kept(expected[place], found[place], fmt::format("{}[{}]", where, place));
    }
  } else if (expected.is_number() && found.is_number()) {
    EXPECT_NEAR(found, expected, 1e-6 * std::clamp(std::abs(expected.get<double>()), 1e-3, 1e4)) << where;
  } else {
    EXPECT_EQ(found, expected) << where;
  }
}

class ReleasedFormat : public Workspace, public testing::TestWithParam<const char*> {
 protected:
  ReleasedFormat() { std::filesystem::copy(fixture / "wattbench.db", path(database)); }

  [[nodiscard]] Json expected(const char* name) const {
    return Json::parse(read_text(fixture / name).value());
  }

  void expect_same_answers() const {
    const Json answers = expected("answers.json");
    ASSERT_FALSE(answers.empty());
    for (const auto& [command, answer] : answers.items()) {
      expect_kept(answer, json_of(split(command, ' ')), command);
    }
  }

  [[nodiscard]] bool is_unchanged(const std::string& file) const {
    return read_text(path(file)).value() == read_text(fixture / "wattbench.db").value() &&
           !std::filesystem::exists(path(file + "-wal"));
  }

  const std::filesystem::path fixture = std::filesystem::path(TEST_DATA "/formats") / GetParam();
};

TEST_P(ReleasedFormat, GivesTheSameAnswersAndIsNotChangedByReading) {
  expect_same_answers();
  EXPECT_TRUE(is_unchanged(database));
}

TEST_P(ReleasedFormat, GivesTheSameAnswersOnceMergedAndIsNotChangedByMerging) {
  std::filesystem::rename(path(database), path("original.db"));
  json_of({"merge", "original.db"});
  EXPECT_TRUE(is_unchanged("original.db"));
  expect_same_answers();
}

TEST(ReleasedFormats, HoldTheResultsOfEveryKindOfCampaign) {
  std::set<std::string> kinds;
  for (const auto& folder : std::filesystem::directory_iterator(TEST_DATA "/formats")) {
    const Json answers = Json::parse(read_text(folder.path() / "answers.json").value());
    for (const auto& [command, answer] : answers.items()) {
      if (command.starts_with("results")) {
        kinds.insert(answer.at("kind").get<std::string>());
      }
    }
  }
  const auto names = names_of(CampaignKind{});
  EXPECT_EQ(kinds, std::set<std::string>(names.begin(), names.end()));
}

TEST_P(ReleasedFormat, KeepsEveryViewAndAnswerWhenMigrated) {
  const std::filesystem::path original = path("original.db");
  std::filesystem::copy(path(database), original);
  json_of({"merge", original});
  const Json views = expected("views.json");
  ASSERT_FALSE(views.empty());
  for (const auto& [query, answer] : views.items()) {
    expect_kept(answer, rows(query), query);
  }
  EXPECT_EQ(number("PRAGMA user_version"), 2);
  expect_same_answers();
}

INSTANTIATE_TEST_SUITE_P(Each, ReleasedFormat, testing::Values("1", "1_service"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace wattbench::test
