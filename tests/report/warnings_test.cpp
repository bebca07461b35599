#include "report/warnings.hpp"

#include <cmath>
#include <limits>

#include "base/text/error.hpp"
#include "domain/campaign/enum_names.hpp"
#include "engine/evaluation/evaluation.hpp"
#include "store/campaigns/campaigns.hpp"
#include "tests/support/report_rig.hpp"
#include "tests/support/sandbox.hpp"
#include "tests/support/warnings.hpp"

namespace wattbench::test {
namespace {

TEST(WarningWording, GivesTheObservationAndThenTheAdvice) {
  EXPECT_EQ(
      message_of({WarningCode::lost_work, {"cpu+disk"}, {{"load", "disk"}, {"lost_share", 0.2}}}),
      "In cpu+disk, disk did 20 % less work than it did alone. The verdict therefore compares unequal work. "
      "Lower the levels.");
  EXPECT_EQ(
      message_of({WarningCode::readings_missing,
                  {},
                  {{"phase_count", 1}, {"missing_s", 15.0}, {"worst_share", 0.05}}}),
      "Readings are missing in 1 phase, for 15 s in all and for up to 5 % of one phase. Each mean is taken "
      "over the remaining time.");
  EXPECT_THAT(
      message_of({WarningCode::unequal_rates,
                  {"disk"},
                  {{"rate", 8e7}, {"rate_unit", "B/s"}, {"other_rate", 2e9}, {"other_rate_unit", "B/s"}}}),
      HasSubstr("80 MB/s in one campaign and at 2 GB/s in the other"));
}

TEST(WarningWording, LeavesOutAClauseThatHasNoValueAndNeverInterpretsOutsideText) {
  Warning failed{WarningCode::phase_failed, {"a[{0}]"}, {{"reason", "{block}"}}};
  EXPECT_EQ(message_of(failed), "The phase \"a[{0}]\" gave no result: {block}.");
  failed.values["block"] = -2;
  EXPECT_EQ(message_of(failed), "The phase \"a[{0}]\" in block -2 gave no result: {block}.");
}

TEST(WarningWording, ShowsAWarningThatLacksItsValuesAsItWasStored) {
  const std::string stored = R"({"code":"drift","subjects":[],"values":{"drift_kw":3.5}})";
  EXPECT_EQ(message_of(read_stored_warning(stored)), stored);
}

TEST(WarningWording, GroupsByCodeButKeepsNotesApart) {
  Warnings warnings{text_warning(WarningCode::note, "One."), text_warning(WarningCode::note, "Two.")};
  for (int block = 1; block <= 66; ++block) {
    warnings.push_back({WarningCode::disturbed, {"cpu"}, {{"block", block}}});
  }
  warnings.insert(warnings.begin() + 10, Warning{WarningCode::single_block});
  const std::vector<WarningGroup> groups = group_warnings(warnings);
  ASSERT_EQ(groups.size(), 4U);
  EXPECT_EQ(groups[1].message, "Two.");
  EXPECT_EQ(
      groups[2].message,
      "Other programs disturbed cpu in block 1. Other programs disturbed cpu in block 2. Other programs "
      "disturbed cpu in block 3. There are 63 more like these. A disturbed phase may read high. Close those "
      "programs, and measure again.");
  EXPECT_EQ(groups[2].omitted.back(), "Other programs disturbed cpu in block 66.");
}

/// Makes a warning with the values that a cell of the manual's table names, each of the type that its name
/// implies.
Warning with_documented_values(WarningCode code, const std::string& cell) {
  Warning warning{code, {"subject"}};
  const Words pieces = split(cell, '`');
  for (std::size_t index = 1; index < pieces.size(); index += 2) {
    const std::string& name = pieces[index];
    const std::string unit = split(name, '_').back();
    warning.values[name] = "words";
    if (unit == "count" || unit == "block") {
      warning.values[name] = 2;
    } else if (unit.size() == 1 || unit == "share" || unit == "rate") {
      warning.values[name] = 0.5;
    }
  }
  return warning;
}

TEST(WarningCodes, AreAllInTheManualWithTheValuesThatTheirMessagesNeed) {
  const std::string manual = read_text(PROJECT_FOLDER "/docs/warnings.md").value();
  Words documented;
  for (const std::string& line : split(manual, '\n')) {
    if (const Words cells = split(line, '|'); cells.size() == 6 && cells[1].starts_with('`')) {
      documented.push_back(split(cells[1], '`').at(1));
      const Warning warning = with_documented_values(named<WarningCode>(documented.back()), cells[3]);
      EXPECT_NE(message_of(warning), to_text(pack_warning(warning)));
    }
  }
  EXPECT_THAT(documented, testing::UnorderedElementsAreArray(names_of(WarningCode{})));
}

class PrintedWarnings : public Sandbox {};
class StoredResults : public Sandbox {};

TEST_F(PrintedWarnings, AreGroupedInTheTerminalAndThePageButNotInJson) {
  const Json imported = json_of(
      {"import", write("r.csv", "time_s,power_w\n1,10\n2,11\n3,10\n4,11\n"), "--window", "1s", "--phases",
       write("p.csv", "start_s,end_s,condition\n0,4,idle\n20,30,a\n30,40,b\n40,50,c\n50,60,d\n60,70,e\n")});
  EXPECT_EQ(warning_codes(imported), Words(5, "phase_not_recorded"));
  EXPECT_EQ(imported["warnings"].size(), 5U);
  EXPECT_EQ(imported["warning_details"][4]["message"], imported["warnings"][4]);
  const std::string printed = run({"results"}).err;
  EXPECT_EQ(printed.find("warning:"), printed.rfind("warning:"));
  EXPECT_THAT(printed, HasSubstr("There are 2 more like these."));
  EXPECT_THAT(section_of(page_from(*this), "warnings"),
              testing::ContainsRegex("There are 2 more like these.*<details>.*phase \"e\" gave"));
}

TEST(StoredWarning, KeepsItsCodeOrElseItsSentence) {
  const Warning stepped{WarningCode::clock_stepped, {}, {{"step_s", -3600.0}}};
  EXPECT_EQ(read_stored_warning(to_text(pack_warning(stepped))), stepped);
  for (const char* text : {"The fan was off.", "3", R"({"code":"of_a_later_version"})"}) {
    EXPECT_EQ(read_stored_warning(text), text_warning(WarningCode::note, text));
  }
}

Results after_travel(const Results& results) {
  return unpack_results(Json::parse(to_text(pack_results(results))));
}

TEST_F(StoredResults, OfEveryKindTravelWhole) {
  std::filesystem::copy(TEST_DATA "/formats/1/wattbench.db", path(database));
  Database stored(path(database), Database::Access::read_only);
  const std::vector<Campaign> campaigns = load_campaigns(stored);
  ASSERT_GE(campaigns.size(), 9U);
  for (const Campaign& campaign : campaigns) {
    const Results sent = evaluate(stored, campaign, {.channel = campaign.has_figures() ? "" : "P1"});
    const Results received = after_travel(sent);
    EXPECT_EQ(to_json(received), to_json(sent));
    EXPECT_EQ(pack_results(received), pack_results(sent));
    EXPECT_EQ(received.warnings, sent.warnings);
  }
}

TEST(PackedResults, KeepWhatPlainJsonWouldLose) {
  const double infinity = std::numeric_limits<double>::infinity();
  const Results sent{
      .campaign = {.started = UtcTime(1'772'373'909'123'456'789ns)},
      .profile = {{.watts = std::nan(""),
                   .interval = Interval{-infinity, infinity},
                   .rise_w = std::nan(""),
                   .has_settled = false,
                   .block_w = {{-1, 0.1 + 0.2}}}},
      .warnings = {{WarningCode::note, {}, {{"a", 3}, {"b", 3.0}, {"c", "inf"}, {"d", infinity}}}}};
  const Results received = after_travel(sent);
  const ProfileRow& row = received.profile.at(0);
  EXPECT_EQ(received.campaign.started, sent.campaign.started);
  EXPECT_TRUE(std::isnan(row.watts) && std::isnan(row.rise_w.value()));
  EXPECT_EQ(row.interval.value().low, -infinity);
  EXPECT_EQ(row.interval.value().high, infinity);
  EXPECT_EQ(row.has_settled, false);
  EXPECT_EQ(row.rate, std::nullopt);
  EXPECT_EQ(row.block_w, sent.profile[0].block_w);
  EXPECT_EQ(received.warnings, sent.warnings);

  Json damaged = pack_results(sent);
  damaged["profile"][0].erase("watts");
  EXPECT_THROW(unpack_results(damaged), Failure);
}

}  // namespace
}  // namespace wattbench::test
